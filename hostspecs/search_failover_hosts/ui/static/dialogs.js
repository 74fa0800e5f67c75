// The dialogs that take a key or an address. Each saves at once.

import { change, load, store } from './api.js'
import { button, byId, h, link } from './dom.js'
import { closeDialog, openDialog, task, toast } from './feedback.js'
import { capitalised, say, t } from './language.js'

function field(id, control, { hint, problem }) {
  control.id = id
  control.setAttribute('aria-describedby', `${id}-hint`)
  control.setAttribute('aria-invalid', Boolean(problem))
  return h(
    'div.field',
    { id: `${id}-field` },
    h('label', { for: id }, t(`field.${id}`)),
    control,
    h(
      problem ? 'p.problem' : 'p.hint',
      { id: `${id}-hint`, 'aria-live': 'polite' },
      problem ? capitalised(problem) : hint,
    ),
  )
}

function switchOnOffer(engine) {
  const changes = { [`on.${engine}`]: { was: false, now: true } }
  const switchOn = () => change('settings', { changes }).then(() => toast(t('engines.switchedOn', { engine })))
  return button('link', task('switch-on', switchOn), t('engines.switchOn'))
}

function reportSaved(engine, words) {
  if (store.state.settings?.[`on.${engine}`] !== false) return toast(words)
  const off = t(store.state.engines[engine].opt_in ? 'engines.isOffAndBills' : 'engines.isOff', { engine })
  toast(words + t('space') + off, { offer: switchOnOffer(engine) })
}

function accountDialog(chosen, account) {
  let refusal = null
  let visible = false
  const isRejected = () => refusal?.note?.kind === 'editmistake.key_rejected'

  function problemAt(place) {
    if (place === 'engine' && refusal?.unchosen) return t('account.choose')
    if (place === 'key' && isRejected()) return refusal.words
    return refusal?.places?.[place] && say(refusal.places[place])
  }

  async function save(check) {
    const [engine, label, key] = ['engine', 'label', 'key'].map((id) => byId(id).value)
    let state
    refusal = engine ? null : { unchosen: true }
    try {
      if (account) state = await change('accounts/edit', { ...account, new_label: label, key, check }, closed)
      else if (engine) state = await change('accounts/add', { engine, label, key, check }, closed)
    } catch (error) {
      refusal = error
    }
    if (closed.aborted) return load()
    if (!state) return byId(['engine', 'key', 'label'].find(problemAt))?.focus()
    closeDialog()
    if (account) byId(`edit-${engine}-${encodeURIComponent(label.trim())}`)?.focus()
    const { verdict = check ? 'unchecked' : 'anyway', outcome } = state.check ?? {}
    const how = !key.trim() ? 'renamed' : verdict === 'unchecked' && outcome ? 'unreached' : verdict
    reportSaved(engine, t(`account.saved.${how}`, { engine, outcome }))
  }

  function retyped() {
    chosen = byId('engine').value
    refusal = null
    store.draw()
  }

  function reveal() {
    visible = !visible
    store.draw()
  }

  function engineChoice() {
    const names = Object.keys(store.state.engines).filter((name) => store.state.engines[name].takes_key)
    const option = (value, words) => h('option', { value, selected: value === chosen ? '' : null }, words)
    const options = [option('', t('account.choose')), names.sort().map((name) => option(name, name))]
    return h('select', { disabled: account && '', onchange: retyped }, options)
  }

  function keyField() {
    const url = store.state.engines[chosen]?.key_url
    const hint = account ? t('account.blankKeeps') : url && link(url, t('account.getKey', { engine: chosen }))
    const attributes = { type: visible ? 'text' : 'password', autocomplete: 'new-password', spellcheck: false }
    const input = h('input', { ...attributes, autofocus: chosen ? '' : null, oninput: retyped })
    const made = field('key', input, { hint, problem: problemAt('key') })
    input.after(button('', { id: 'reveal', onclick: reveal }, t(visible ? 'account.hide' : 'account.show')))
    return made
  }

  const closed = openDialog(() => ({
    title: t(account ? 'account.edit' : 'accounts.add'),
    body: [
      field('engine', engineChoice(), { problem: problemAt('engine') }),
      keyField(),
      field(
        'label',
        h('input', { value: account?.label, placeholder: t('account.labelExample'), autocomplete: 'off' }),
        {
          problem: problemAt('label'),
        },
      ),
      h('p.problem', { role: 'alert' }, !['engine', 'key', 'label'].some(problemAt) && refusal?.words),
      refusal?.trouble && h('p.hint', {}, t('account.rescue')),
    ],
    actions: [
      isRejected() &&
        button(
          'link.first',
          task('save-anyway', () => save(false)),
          t('account.saveAnyway'),
        ),
      button('primary', { ...task('account-save', () => save(true)), type: 'submit' }, t('save')),
    ],
  }))
}

/** With no engine, the user must choose one: a key that went to the wrong provider would be disclosed to it. */
export const addAccount = (engine = '') => accountDialog(engine)

export const editAccount = (account) => accountDialog(account.engine, account)

export function editAddress(engine) {
  let refusal = null
  let failure = null

  async function save(address, check = true) {
    refusal = failure = null
    await change('address', { engine, address, check }, closed).then(
      (state) => (failure = state.failure),
      (error) => (refusal = error),
    )
    if (closed.aborted) return load()
    if (refusal || failure) return byId('address').focus()
    closeDialog()
    if (address === null) toast(t('address.removed', { engine }))
    else reportSaved(engine, t(check ? 'address.saved' : 'address.savedAnyway', { engine }))
  }

  function problem() {
    if (failure) return t(`address.${failure.status ? 'wrongAnswer' : 'noAnswer'}`, failure)
    const [mistake] = Object.values(refusal?.places ?? {})
    return mistake ? say(mistake) : refusal?.words
  }

  const closed = openDialog(() => {
    const { address } = store.state.engines[engine]
    // The address in use may have a password, which is never sent here; so it is shown, but not filled in.
    const placeholder = address ?? 'http://localhost:8080'
    const input = h('input', { type: 'url', placeholder, autocomplete: 'off', spellcheck: false })
    const saving = (id, check) => task(id, () => save(byId('address').value, check))
    const removing = task('address-remove', () => save(null))
    return {
      title: t('address.title', { engine }),
      body: field('address', input, { hint: t('address.hint'), problem: problem() }),
      actions: [
        failure
          ? button('link.first', saving('save-anyway', false), t('account.saveAnyway'))
          : address && button('link.first', removing, t('address.remove')),
        button('primary', { ...saving('address-save', true), type: 'submit' }, t('save')),
      ],
    }
  })
}
