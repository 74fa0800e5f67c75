// The page's words, numbers and times in the chosen language.

import notesEn from './notes-en.js'
import notesZh from './notes-zh.js'
import wordsEn from './words-en.js'
import wordsZh from './words-zh.js'

const locale = () => document.documentElement.lang
const isChinese = () => locale().startsWith('zh')

/** `{wait_s:time}` is a duration, `{list:join}` has no commas, and `{role:role}` is the word `role.search`. */
function fill(template, facts) {
  return template.replace(/\{(\w+)(?::(\w+))?\}/g, (_, name, form) => {
    const fact = facts[name]
    if (form === 'time') return duration(fact)
    if (form && form !== 'join') return t(`${form}.${fact}`)
    return [fact ?? '']
      .flat()
      .map(spell)
      .join(t(form ? 'space' : 'comma'))
  })
}

const spell = (fact) => (fact.kind ? say(fact) : typeof fact === 'number' ? amount(fact) : fact)

/** The words for `key`, or the key itself if there are none. */
export const t = (key, facts = {}) => fill((isChinese() ? wordsZh : wordsEn)[key] ?? key, facts)

/** One of the server's notes, from its kind and facts. */
export function say({ kind, facts, text }) {
  const template = (isChinese() ? notesZh : notesEn)[kind]
  return template === undefined ? text : fill(template, facts)
}

export const capitalised = (words) => words.replace(/^./, (first) => first.toUpperCase())

export const amount = (number) => number.toLocaleString(locale(), { maximumFractionDigits: 2 })

export function duration(seconds) {
  const sizes = [
    ['day', 86400],
    ['hour', 3600],
    ['minute', 60],
  ]
  const [unit, size] = sizes.find(([, size]) => seconds >= 2 * size) ?? ['second', 1]
  return Math.max(1, Math.round(seconds / size)).toLocaleString(locale(), { style: 'unit', unit, unitDisplay: 'long' })
}

export function moment(when) {
  const date = new Date(when)
  const today = date.toDateString() === new Date().toDateString()
  return date.toLocaleString(locale(), { dateStyle: today ? undefined : 'medium', timeStyle: 'medium' })
}

export function setLanguage(language) {
  document.documentElement.lang = language.startsWith('zh') ? 'zh-CN' : 'en'
  for (const node of document.querySelectorAll('[data-text]')) node.textContent = t(node.dataset.text)
  for (const node of document.querySelectorAll('[data-label]')) node.ariaLabel = t(node.dataset.label)
}

export const otherLanguage = () => (isChinese() ? 'en' : 'zh')
