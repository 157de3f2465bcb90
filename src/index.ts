export { ToolfoldError } from './core/errors.ts';
