// What tells the user that something is under way, done or in need of an answer. All of it is always in view.

import { store } from './api.js'
import { button, byId, h, redraw, rememberFocus } from './dom.js'
import { t } from './language.js'

const TOAST_MS = 8000
const busy = new Set()
let toastTimer

/** `offer` is a button to go with the words. */
export function toast(words, { tone = '', offer } = {}) {
  redraw(byId('toast'), h(`p.${tone}`, {}, h('span', {}, words), offer))
  clearTimeout(toastTimer)
  toastTimer = setTimeout(() => byId('toast').replaceChildren(), offer ? 2 * TOAST_MS : TOAST_MS)
}

/** A button's attributes: it does nothing while its last run is under way. `disabled` would drop the focus. */
export function task(id, work) {
  async function onclick(event) {
    event.preventDefault()
    if (busy.has(id)) return
    busy.add(id)
    store.draw()
    try {
      await work()
    } catch (error) {
      if (!error.words) throw error
      toast(error.words, { tone: 'bad' })
    } finally {
      busy.delete(id)
      store.draw()
    }
  }
  return { id, onclick, 'aria-busy': busy.has(id), 'aria-disabled': busy.has(id) }
}

let content = null
let refocus
let lifetime

/**
 * `draw` gives its `{title, body, actions}`. Enter presses the first action of type `submit`.
 * Returns a signal that is aborted when this dialog closes.
 */
export function openDialog(draw) {
  lifetime = new AbortController()
  content = draw
  refocus = rememberFocus()
  byId('dialog').replaceChildren()
  drawDialog()
  byId('dialog').showModal()
  return lifetime.signal
}

export function closeDialog() {
  lifetime.abort()
  content = null
  byId('dialog').close()
  byId('dialog').replaceChildren()
  refocus()
}

export function drawDialog() {
  if (!content) return
  const { title, body, actions } = content()
  const cancel = button('', { id: 'cancel', onclick: closeDialog }, t('cancel'))
  const form = h(
    'form',
    { novalidate: '' },
    h('h2', { id: 'dialog-title' }, title),
    body,
    h('div.actions', {}, cancel, actions),
  )
  redraw(byId('dialog'), form)
}

/** Asks first. `words` are the dialog's title, its warning and its button. */
export function confirm([title, warning, verb], work) {
  let refusal
  const attempt = () =>
    work().then(
      () => closed.aborted || closeDialog(),
      (error) => (refusal = error),
    )
  const closed = openDialog(() => ({
    title,
    body: [h('p', {}, warning), h('p.problem', { role: 'alert' }, refusal?.words)],
    actions: button('danger', task('confirm', attempt), verb),
  }))
}

byId('dialog').addEventListener('cancel', closeDialog)
