// Turns the passages of a page that a search read into what a person would want to see first.

/** Each passage starts with its offset, which only a model can use. */
const LABEL = /^(?:\[…\] )?\(start_index=\d+(?:, page \d+)?\)$/m
const GAP = '[…]'
const segmenter = new Intl.Segmenter(undefined, { granularity: 'word' })

const wordsOf = (text) =>
  new Set([...segmenter.segment(text.toLowerCase())].filter((it) => it.isWordLike).map((it) => it.segment))

/** Starts at the paragraph that best matches the query, or at its heading. What was above it follows. */
export function answerFirst(content, query) {
  const paragraphs = content
    .split(/\n{2,}/)
    .map((paragraph) => (LABEL.test(paragraph) ? paragraph.replace(LABEL, GAP) : paragraph))
  const texts = paragraphs.map((paragraph) => paragraph.toLowerCase())
  const weights = [...wordsOf(query)].map((word) => [word, 1 / texts.filter((text) => text.includes(word)).length])
  const scores = texts.map((text) => weights.reduce((sum, [word, weight]) => sum + (text.includes(word) && weight), 0))
  const best = scores.indexOf(Math.max(...scores))
  const start = paragraphs[best - 1]?.startsWith('#') ? best - 1 : best
  const shown = start ? [...paragraphs.slice(start), GAP, ...paragraphs.slice(0, start)] : paragraphs
  return shown.filter((it, index) => it !== GAP || (index > 0 && shown[index - 1] !== GAP)).join('\n\n')
}
