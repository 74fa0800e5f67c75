// Timeouts and switches. The server supplies each one's type, range and default, and judges the values.

import { store } from './api.js'
import { byId, h, showProblem, toggle } from './dom.js'
import { edit, mistakeAt, valueOf } from './draft.js'
import { amount, refusal, t } from './language.js'

/** Blank is the default. What is not plainly a number is sent as typed, to be refused. */
function parse(typed, field) {
  const text = typed.normalize('NFKC').trim()
  return text === '' ? field.default : /^-?\d*\.?\d+$/.test(text) ? Number(text) : text
}

function row(place, field) {
  const shared = { id: place, 'aria-describedby': `${place}-hint ${place}-problem` }
  const control =
    field.type === 'boolean'
      ? toggle(false, { ...shared, onclick: () => edit(place, !valueOf(place)) })
      : h('input', {
          ...shared,
          inputmode: 'decimal',
          autocomplete: 'off',
          placeholder: field.default,
          oninput: ({ target }) => edit(place, parse(target.value, field)),
        })
  return h(
    'li.setting',
    {},
    h('label', { for: place, 'data-text': place }, t(place)),
    h('p.hint', { id: `${place}-hint`, 'data-text': `${place}.hint` }, t(`${place}.hint`)),
    control,
    h('p.problem', { id: `${place}-problem`, role: 'alert' }),
  )
}

function explain(mistake, { type, minimum, maximum }) {
  if (!mistake.startsWith('Input should')) return refusal(mistake)
  return t(`range.${type}`, { least: amount(minimum), most: amount(maximum) })
}

export function drawBehaviour() {
  const { settings, fields, config_file } = store.state ?? {}
  byId('config-file').textContent = config_file ? t('behaviour.about', { file: config_file }) : ''
  if (!settings) return byId('behaviour').replaceChildren()
  // The fields are built once and then updated, so that typing is never disturbed.
  if (!byId('behaviour').firstChild) {
    byId('behaviour').append(h('ul.rows', {}, Object.entries(fields).map((entry) => row(...entry))))
  }
  for (const [place, field] of Object.entries(fields)) {
    const [control, value] = [byId(place), valueOf(place)]
    if (field.type === 'boolean') control.ariaChecked = value
    else if (!control.value && control !== document.activeElement) control.value = value
    else if (parse(control.value, field) !== value) control.value = value
    showProblem(place, explain(mistakeAt(place) ?? '', field))
  }
}
