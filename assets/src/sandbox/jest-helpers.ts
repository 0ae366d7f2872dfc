// What Jest's matchers take from jest-util and jest-message-util. Those read files, so the build puts this in their place.
export const isPromise = (value?: { then?: unknown }) => typeof value?.then === "function";
export const pluralize = (word: string, count: number, ending = "s") => `${count} ${word}${count === 1 ? "" : ending}`;
export const ErrorWithStack = Error;
export const formatExecError = String;
export const formatStackTrace = () => "";
export const separateMessageFromStack = (message: string) => ({ message, stack: "" });
