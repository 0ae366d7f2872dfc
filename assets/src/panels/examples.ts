// Texts to try. Each is run through the real model.
export type Example = { label: string; job: string; text: string };

export const EXAMPLES: Example[] = [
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
