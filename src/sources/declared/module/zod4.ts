// Importing this one function by name keeps the rest of Zod out of the chunks that every command loads.
export { toJSONSchema } from 'zod/v4/core';
