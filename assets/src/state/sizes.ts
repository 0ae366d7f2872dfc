// Files that are refused before they are read. Each refusal names the limit that the file is over.
import { isNotebook } from "./source";

// The server's limit on a text. No character takes more than four bytes, and nor does a byte order mark.
const MOST_CHARACTERS = 2 * 2 ** 20;
// Most of a notebook is its outputs. In Base64 and with its cells' text, this much still fits into one request.
const NOTEBOOK_MEGABYTES = 15;

export function tooLarge(file: { name: string; size: number }, mostCharacters = MOST_CHARACTERS) {
  const size = `'${file.name}' has ${Math.ceil(file.size / 1e5) / 10} MB`;
  if (isNotebook(file) && file.size > NOTEBOOK_MEGABYTES * 1e6)
    return `${size}, and the page takes notebooks of up to ${NOTEBOOK_MEGABYTES} MB; clear its outputs, or use the lacuna command.`;
  if (!isNotebook(file) && file.size > 4 * mostCharacters + 4)
    return `${size}; give a text of at most ${mostCharacters.toLocaleString("en")} characters.`;
  return undefined;
}
