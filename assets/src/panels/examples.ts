// Texts to try. Each is run through the real model.
import { contentWith } from "../state/document";
import type { Workspace } from "../state/workspace";
import { button } from "../view/dom";

type Example = { label: string; job: string; text: string };

const EXAMPLES: Example[] = [
  {
    label: "A bug",
    job: "fix",
    text: `def largest(numbers):
    """Return the largest of the numbers."""
    best = numbers[0]
    for number in numbers:
        if number > best:
            best = numbers
    return best
`,
  },
  {
    label: "A docstring",
    job: "docstrings",
    text: `def count_words(path):
    counts = {}
    with open(path) as file:
        for word in file.read().split():
            counts[word] = counts.get(word, 0) + 1
    return counts
`,
  },
  {
    label: "A story",
    job: "fill",
    text:
      "The lighthouse keeper had not had a visitor in years. One stormy night, he heard a knock at the door. " +
      "[[gap:sentence]] She was cold and wet, so he gave her a [[gap]] and put the kettle on.\n",
  },
];

// An example is a document of its own. One that is still as it came is used again, so that the list stays short.
export const exampleButtons = (workspace: Workspace, start: (job: string) => unknown) =>
  EXAMPLES.map(({ label, job, text }) =>
    button(label, "Open an example and run it", async () => {
      const fresh = contentWith(text, { name: label });
      const isFresh = ({ text, details }: typeof fresh) =>
        JSON.stringify([text, details]) === JSON.stringify([fresh.text, fresh.details]);
      const known = (await workspace.list()).find(({ content }) => isFresh(content));
      if (known) await workspace.switchTo(known.id);
      else workspace.create(fresh);
      if (workspace.state.sliceDoc() === text) start(job);
    }),
  );
