// Timeouts and switches. The server supplies each one's type, range and default, and judges the values.

import { store } from './api.js'
import { byId, h, redraw, toggle } from './dom.js'
import { edit, valueOf } from './draft.js'
import { amount, t } from './language.js'
import { refused } from './saving.js'

const GROUPED = /^[1-9]\d{0,2}([, _']\d{3})+(\.\d+)?$/

/** Blank is the default. What is not plainly a number, such as `2,5`, is sent as typed, to be refused. */
function parse(typed, field) {
  const text = typed.normalize('NFKC').trim()
  if (GROUPED.test(text)) return Number(text.replace(/[^\d.]/g, ''))
  return text === '' ? field.default : /^-?\d*\.?\d+$/.test(text) ? Number(text) : text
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
          placeholder: amount(field.default),
          oninput: ({ target }) => edit(place, parse(target.value, field)),
        })
  const range = t(`range.${field.type}`, { least: field.minimum, most: field.maximum })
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
    if (isBlank || parse(input.value, fields[input.id]) !== value) {
      input.value = typeof value === 'number' ? value.toLocaleString('en', { maximumFractionDigits: 20 }) : value
    }
  }
}
