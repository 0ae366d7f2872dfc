// The little that the browser's port of Node's `assert` asks of `process`. The checked code does not see it.
export const process = { env: {} };
