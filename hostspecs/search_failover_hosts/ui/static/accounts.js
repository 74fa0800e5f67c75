// The list of accounts.

import { ask, change, load, store } from './api.js'
import { addAccount, editAccount } from './dialogs.js'
import { button, byId, h, iconButton, redraw } from './dom.js'
import { confirm, task, toast } from './feedback.js'
import { moment, t } from './language.js'
import { isHeld, isUncheckedSince, reportCheck, retryButton, stateOf } from './states.js'
import { usageOf } from './usage.js'

/** The look-ups that a refresh could not make yet, by account: when each will be, and its timer. */
const planned = new Map()

const idOf = ({ engine, label }) => `${engine}-${encodeURIComponent(label)}`

async function refresh() {
  const { asked, later, unasked, status } = await change('refresh')
  for (const { timer } of planned.values()) clearTimeout(timer)
  planned.clear()
  for (const { in_s, ...account } of later) {
    async function lookUp() {
      await change('accounts/test', account).catch(load)
      planned.delete(idOf(account))
      store.draw()
    }
    planned.set(idOf(account), { at: Date.now() + 1000 * in_s, timer: setTimeout(lookUp, 1000 * in_s) })
  }
  toast(outcomeOfRefresh({ asked, later, unasked }, status))
}

function outcomeOfRefresh({ asked, later, unasked }, status) {
  if (!asked.length && !later.length) return t('refresh.none')
  const names = (accounts) => ({ engines: [...new Set(accounts.map(({ engine }) => engine))] })
  const failed = ({ engine, label }) =>
    status.providers.find(({ name }) => name === engine)?.accounts.find((it) => it.label === label)?.usage_failure
  const done = asked.some(failed) ? 'refresh.partly' : later.length || unasked.length ? 'refresh.some' : 'refresh.done'
  const sentences = [
    asked.length && t(done, names(asked)),
    later.length && t('refresh.later', { ...names(later), wait_s: Math.max(...later.map(({ in_s }) => in_s)) }),
    unasked.length && t('refresh.unasked', names(unasked)),
  ]
  return sentences.filter(Boolean).join(t('space'))
}

async function copyKey(account) {
  // Handing over a promise keeps the click's permission to copy while the key is fetched.
  const key = ask('accounts/reveal', account).then(({ key }) => new Blob([key], { type: 'text/plain' }))
  try {
    await Promise.all([key, navigator.clipboard.write([new ClipboardItem({ 'text/plain': key })])])
    toast(t('account.copied', account))
  } catch {
    toast(t('account.notCopied', account), { tone: 'bad' })
  }
}

function deleteAccount(account) {
  const words = ['account.deleteNamed', 'account.deleteWarning', 'account.delete'].map((key) => t(key, account))
  confirm(words, () => change('accounts/remove', account).then(() => toast(t('account.deleted', account))))
}

function tools(account) {
  const handlers = { copy: copyKey, edit: editAccount, delete: deleteAccount }
  return Object.entries(handlers).map(([action, handle]) =>
    iconButton(action, t(`account.${action}Named`, account), {
      id: `${action}-${idOf(account)}`,
      onclick: () => handle(account),
    }),
  )
}

function testButton(account, method) {
  const test = async () =>
    reportCheck(account.engine, (await change('accounts/test', { ...account, spend: true })).check)
  return button('small', task(`test-${idOf(account)}`, test), t(`test.${method}`))
}

function row(provider, status) {
  const { name, roles } = provider
  const account = { engine: name, label: status.label }
  const engine = Object.values(roles).find((role) => !role.fixes.length)
  const engineHasTrouble = engine?.condition === 'cooling' || engine?.failure
  const subject = engineHasTrouble && !isHeld(status) && !status.failure ? engine : status
  const isUnchecked = subject.condition === 'unchecked' || isUncheckedSince(subject)
  const source = status.origin === 'environment' ? provider.credential_env : t('account.inConfig')
  const due = planned.get(idOf(account))
  return h(
    'li.account',
    { id: `account-${idOf(account)}`, tabindex: -1 },
    h(
      'div.name',
      {},
      h('p', {}, h('b', {}, name), h('span.label', {}, status.label)),
      h('p', {}, stateOf(name, subject), !engine && h('span.caution', {}, t('account.engineOff'))),
    ),
    isHeld(subject)
      ? retryButton(name, subject, status.label)
      : isUnchecked && status.checked_by && testButton(account, status.checked_by),
    status.origin === 'file'
      ? h('div.tools', {}, tools(account))
      : h('div.tools.hint', { title: t('account.elsewhere', { source }) }, t(`origin.${status.origin}`)),
    usageOf(provider, status, due && t('refresh.due', { time: moment(due.at) })),
  )
}

export function drawAccounts() {
  const rows = store.state?.status.providers.flatMap((provider) =>
    provider.accounts.filter(({ origin }) => origin !== 'keyless').map((account) => row(provider, account)),
  )
  const nothing = rows ? 'accounts.none' : store.failure ? 'notLoaded' : 'loading'
  redraw(byId('accounts'), rows?.length ? h('ul.rows', {}, rows) : h('p.empty', {}, t(nothing)))
  redraw(
    byId('account-actions'),
    button('', task('refresh', refresh), t('accounts.refresh')),
    button('primary', { id: 'add', disabled: store.state ? null : '', onclick: () => addAccount() }, t('accounts.add')),
  )
}
