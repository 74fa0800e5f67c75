// Timeouts and switches. The server supplies each one's type, range and default, and judges the values.

import { store } from './api.js'
import { byId, h, redraw, toggle } from './dom.js'
import { edit, isTime, shown, valueOf } from './draft.js'
import { t } from './language.js'
import { refused } from './saving.js'

const PLAIN_NUMBER = /^\d*\.?\d+$/
/** `10.000` is ten in some countries, and ten thousand in others. */
const AMBIGUOUS = /^[1-9]\d{0,2}\.\d{3}$/

/** Blank is the default. What is not plainly a number, such as `2,5`, is kept as text, which is refused on saving. */
function parse(typed, place) {
  const text = typed.normalize('NFKC').trim()
  if (text === '') return store.state.fields[place].default
  if (!PLAIN_NUMBER.test(text) || AMBIGUOUS.test(text)) return text
  return isTime(place) ? Math.round(Number(text) * 1000) : Number(text)
}

function row([place, field]) {
  const wrong = refused.has(place)
  const shared = { id: place, 'aria-describedby': `${place}-hint` }
  const control =
    field.type === 'boolean'
      ? toggle(valueOf(place), { ...shared, onclick: () => edit(place, !valueOf(place)) })
      : h('input', {
          ...shared,
          'aria-invalid': wrong,
          inputmode: 'decimal',
          autocomplete: 'off',
          placeholder: shown(place, field.default),
          oninput: ({ target }) => edit(place, parse(target.value, place)),
        })
  const limits = { least: shown(place, field.minimum), most: shown(place, field.maximum) }
  const range = t(`range.${isTime(place) ? 'seconds' : field.type}`, limits)
  return h(
    'li.setting',
    {},
    h('label', { for: place }, t(place)),
    h(wrong ? 'p.problem' : 'p.hint', { id: `${place}-hint` }, wrong ? range : t(`${place}.hint`)),
    control,
  )
}

export function drawBehaviour() {
  const { settings, fields, config_file } = store.state ?? {}
  redraw(byId('config-file'), config_file && t('behaviour.about', { file: config_file }))
  if (!settings) return redraw(byId('behaviour'), store.state && h('p.empty', {}, t('locked')))
  redraw(byId('behaviour'), h('ul.rows', {}, Object.entries(fields).map(row)))
  for (const input of byId('behaviour').querySelectorAll('input')) {
    const value = valueOf(input.id)
    const isBlank = !input.value && input !== document.activeElement
    if (isBlank || parse(input.value, input.id) !== value) input.value = shown(input.id, value)
  }
}
