// Our offsets count code points, and JavaScript's count an emoji twice.
function unitsOf(article) {
  article.wide ??= [...article.text.matchAll(/[\u{10000}-\u{10ffff}]/gu)].map((match, n) => match.index - n);
  return offset => offset + article.wide.filter(place => place < offset).length;
}

const sliceOf = (article, start, end) => article.text.slice(...[Math.max(start, 0), end].map(unitsOf(article)));

// Fill an element with a stretch of an article. Return a function that marks offsets in it.
function excerpt(element, article, start, end) {
  const units = unitsOf(article), from = units(Math.max(start, 0));
  element.textContent = sliceOf(article, start, end);
  return (ranges, className) => markText(element, ranges.map(([a, b]) => [units(a) - from, units(b) - from]), className);
}

function stretchOf([start, end, sentence]) {
  const [first, last] = sentence ?? [start - 100, end + 100];
  return [Math.max(first, start - 400), Math.min(last, end + 400)];
}

function drawSentence(element, article, mention) {
  const mark = excerpt(element, article, ...stretchOf(mention));
  mark(mention[3], "argument");
  mark([mention], "trigger");
}

function drawArticle(element, { article, mentions, mention, label }) {
  const MARGIN = 50_000;  // A book takes seconds to lay out.
  const start = mentions[0][0] - MARGIN, end = mentions.at(-1)[1] + MARGIN;
  const mark = excerpt(element, article, start, end);
  element.classList.toggle("cut-before", start > 0);
  element.classList.toggle("cut-after", unitsOf(article)(end) < article.text.length);
  const tag = (marks, name) => marks.at(-1)?.setAttribute("data-tag", name);
  const parts = new Map(mentions.flatMap(([, , , found]) => found).map(part => [`${part}`, part]));
  // The longest first, so that one inside another is nested in it.
  for (const part of [...parts.values()].sort(([a, b], [c, d]) => d - c - (b - a))) tag(mark([part], "argument"), part[2]);
  let own;
  for (const trigger of mentions) {
    const marks = mark([trigger], "trigger");
    tag(marks, label);
    if (trigger === mention) [own] = marks;
  }
  return own;
}
