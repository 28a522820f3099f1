// Letters that differ by an accent, and straight and curly marks, find each other.
const ALIKE = ["'‘’ʼ´`", '"“”„', "-‐‑–—", "oø", "lł", "dđ", "iı"];
for (let code = 0xc0; code <= 0x1eff; code = code === 0x24f ? 0x1e00 : code + 1) {
  const letter = String.fromCharCode(code), base = letter.normalize("NFD")[0].toLowerCase();
  if (!/[a-z]/.test(base)) continue;
  const known = ALIKE.findIndex(group => group[0] === base);
  if (known < 0) ALIKE.push(base + letter);
  else ALIKE[known] += letter;
}
const IN_WORD = String.raw`[\p{Cased}\p{N}]`;  // Scripts with no case may have no spaces either.

function termPattern(term, isWhole) {
  const characters = [...term.trim().replace(/\s+/g, " ")];
  const parts = characters.map(character => {
    const group = ALIKE.find(alike => alike.includes(character)) ?? character;
    const codes = [...group].map(one => `\\u{${one.codePointAt(0).toString(16)}}`);
    return character === " " ? "\\s+" : `[${codes.join("")}]`;
  });
  const inWord = character => new RegExp(IN_WORD, "u").test(character);
  // Looking behind only once the first character has matched is several times as fast.
  if (inWord(characters[0])) parts[0] += `(?<!${IN_WORD}\\p{M}*.)`;
  const end = isWhole && inWord(characters.at(-1)) ? `(?!${IN_WORD}|\\p{M})` : "";
  return new RegExp(`${parts.join("\\p{M}*")}\\p{M}*${end}`, "giu");
}

// Every word of the query must start a word of the text. Words in quotes are a whole phrase.
function searchFor(query) {
  const terms = query.replaceAll("İ", "i").toLowerCase().normalize("NFC")
    .matchAll(/["“”]([^"“”]*)["“”]|[^\s"“”]+/g);
  const patterns = [...terms]
    .filter(([word, phrase]) => (phrase ?? word).trim())
    .map(([word, phrase]) => termPattern(phrase ?? word, phrase !== undefined));
  return {
    finds: text => patterns.every(pattern => text.search(pattern) >= 0),
    touches: text => patterns.some(pattern => text.search(pattern) >= 0),
    mark(root) {
      const hits = patterns.flatMap(pattern => [...root.textContent.matchAll(pattern)]);
      markText(root, hits.map(hit => [hit.index, hit.index + hit[0].length]), "hit");
    },
  };
}

// Wrap stretches of an element's text in <mark>. They may overlap, and cross other elements.
function markText(root, ranges, className) {
  const waiting = [...ranges].sort((a, b) => b[0] - a[0]), nodes = [], marks = [];
  const walker = document.createTreeWalker(root, NodeFilter.SHOW_TEXT);
  while (waiting.length && walker.nextNode()) nodes.push(walker.currentNode);
  let offset = 0;
  for (const node of nodes) {
    const pieces = [], limit = offset + node.length;
    let done = 0;
    while (waiting.length && waiting.at(-1)[0] < limit) {
      const [start, end] = waiting.at(-1);
      const from = Math.max(start - offset, done), to = Math.min(end, limit) - offset;
      if (from < to) {
        marks.push(make("mark", { className }, node.data.slice(from, to)));
        pieces.push(node.data.slice(done, from), marks.at(-1));
        done = to;
      }
      if (end > limit) break;
      waiting.pop();
    }
    for (const piece of pieces) node.before(piece);
    node.deleteData(0, done);
    offset = limit;
  }
  return marks;
}
