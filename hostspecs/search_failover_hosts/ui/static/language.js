// The page's words, numbers and times in the chosen language.

import en from './words-en.js'
import zh, { refusals } from './words-zh.js'

const isChinese = () => document.documentElement.lang.startsWith('zh')
const locale = () => document.documentElement.lang

/** The words for `key`, or the key itself if there are none. */
export function t(key, values = {}) {
  const words = (isChinese() ? zh : en)[key] ?? key
  return words.replace(/\{(\w+)\}/g, (_, name) => values[name])
}

/** The server writes in English; its common refusals have translations. */
export function refusal(message) {
  const translation = isChinese() && refusals.find(([pattern]) => pattern.test(message))?.[1]
  return translation || message.replace(/^./, (first) => first.toUpperCase())
}

export const outcomeName = (outcome) => t(`outcome.${outcome}`).replace(/^outcome\./, '')

export const amount = (number) => number.toLocaleString(locale(), { maximumFractionDigits: 2 })

export function duration(seconds) {
  const [unit, size] = [['day', 86400], ['hour', 3600], ['minute', 60]].find(([, size]) => seconds >= 2 * size) ?? ['second', 1]
  return Math.round(seconds / size).toLocaleString(locale(), { style: 'unit', unit })
}

export function moment(iso) {
  const date = new Date(iso)
  const today = date.toDateString() === new Date().toDateString()
  return date.toLocaleString(locale(), { dateStyle: today ? undefined : 'medium', timeStyle: 'medium' })
}

export function setLanguage(language) {
  document.documentElement.lang = language.startsWith('zh') ? 'zh-CN' : 'en'
  for (const node of document.querySelectorAll('[data-text]')) node.textContent = t(node.dataset.text)
  for (const node of document.querySelectorAll('[data-label]')) node.ariaLabel = t(node.dataset.label)
}

export const otherLanguage = () => (isChinese() ? 'en' : 'zh')
