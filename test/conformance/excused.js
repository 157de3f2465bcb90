/** The scenarios and checks that do not apply to toolfold. Any other failure fails the run. */
export const EXCUSED = [
  // It wants a schema back word for word. The view's schemas are 2020-12, but rewritten to stand alone.
  /^json-schema-2020-12$/,
  // No schema in the view marks an argument with `x-mcp-header`: toolfold sends those headers upstream itself.
  /^http-custom-header-server-validation$/,
  // toolfold has neither extension.
  /^(?:tasks|sep-2640-skills)-/,
];
