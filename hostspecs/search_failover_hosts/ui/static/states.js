// How an engine or an account is doing, and the way back for one that is paused.

import { change, store } from './api.js'
import { button, h } from './dom.js'
import { confirm, task, toast } from './feedback.js'
import { moment, t } from './language.js'

const TONES = { ready: 'good', cooling: 'warn', failing: 'bad', rejected: 'bad', spent: 'bad', at_limit: 'bad' }

/** Whether it failed, and has not been asked since its cooldown ended. */
export const isUncheckedSince = ({ failure, condition }) => Boolean(failure) && condition !== 'failing'

export const toneOf = (subject) => (!isUncheckedSince(subject) && TONES[subject.condition]) || 'idle'

export const isHeld = (subject) => ['warn', 'bad'].includes(toneOf(subject))

/** Only a key can be rejected: without one, it is this machine that is refused. */
export const outcomeName = (reason, keyless) =>
  t(`outcome.${keyless && reason === 'auth_failure' ? 'refused' : reason}`)

/** `subject` is an account, or an engine in one role. */
export function stateOf(name, subject) {
  const { condition, cooling, failure } = subject
  const isLogin = condition === 'rejected' && !store.state.engines[name].takes_key
  let words = t(`state.${isLogin ? 'signedOut' : condition}`)
  if (condition === 'cooling' && cooling) words = outcomeName(cooling.reason, true)
  if (condition !== 'rejected' && cooling) words = t('state.paused', { words, left: cooling.seconds_left })
  if (isUncheckedSince(subject)) {
    if (condition !== 'rejected') words = outcomeName(failure.reason, true)
    words = t('state.since', { words, time: moment(failure.at) })
  }
  return h(`span.state.${toneOf(subject)}`, {}, words)
}

/** Says what came of asking the provider about a key. */
export function reportCheck(engine, { verdict, outcome }) {
  const words = t(`check.${verdict}`, { engine, outcome })
  toast(words, { tone: verdict === 'accepted' ? '' : 'bad' })
}

/** With no `label`, it is for the engine and all its accounts. */
export function retryButton(engine, subject, label) {
  const counts = subject.condition === 'at_limit'
  async function retry() {
    const { check, status } = await change('retry', { engine, label, counts })
    const account = status.providers.find(({ name }) => name === engine).accounts.find((it) => it.label === label)
    if (check?.verdict === 'rejected') reportCheck(engine, check)
    else toast(t(account?.condition === 'spent' ? 'retry.stillSpent' : 'retry.done', { engine }))
  }
  const warning = ['retry.limitTitle', 'retry.limitWarning', 'retry.limitGo'].map((key) => t(key, { engine }))
  const attributes = task(
    `retry-${engine}-${encodeURIComponent(label ?? '')}`,
    counts ? () => confirm(warning, retry) : retry,
  )
  const name = [engine, label].join(' ').trim()
  return button('small', { ...attributes, 'aria-label': t('retry.named', { name }) }, t('retry'))
}
