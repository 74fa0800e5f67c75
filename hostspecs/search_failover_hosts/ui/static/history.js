// The chart of requests and failures: a row for each engine, with a bar for each day.

import { store } from './api.js'
import { byId, h, redraw, tabs } from './dom.js'
import { amount, t } from './language.js'

const PERIODS = [7, 30, 90]
let period = PERIODS[0]

const locale = () => document.documentElement.lang
const sum = (items, of) => items.reduce((total, item) => total + of(item), 0)
const dayName = (day) => new Date(day).toLocaleDateString(locale(), { month: 'short', day: 'numeric', timeZone: 'UTC' })
const dollars = (cost) => cost.toLocaleString(locale(), { style: 'currency', currency: 'USD', currencyDisplay: 'narrowSymbol' })

function choose(days) {
  period = Number(days)
  store.draw()
}

function engineOver(days, name) {
  const daily = days.map(({ day, engines }) => {
    const [requests, failures, cost] = engines[name] ?? [0, 0, 0]
    return { day, requests, failures, cost }
  })
  const [requests, failures, cost] = ['requests', 'failures', 'cost'].map((figure) => sum(daily, (it) => it[figure]))
  return { name, daily, requests, failures, cost }
}

function bar({ day, requests, failures }, tallest) {
  const words = t('history.day', { day: dayName(day), requests, failures })
  const part = (tone, count) => count > 0 && h(`div.${tone}`, { style: { height: `${(100 * count) / tallest}%` } })
  return h('div', { role: 'img', title: words, 'aria-label': words }, part('bad', failures), part('fine', requests - failures))
}

const row = ({ name, daily, requests, failures, cost }, tallest) =>
  h(
    'tr',
    {},
    h('th', { scope: 'row' }, name),
    h('td', {}, h('div.bars', {}, daily.map((it) => bar(it, tallest)))),
    h('td', {}, amount(requests)),
    h('td', {}, amount(failures)),
    h('td', {}, cost ? dollars(cost) : '–'),
  )

function chart(days) {
  const names = new Set(days.flatMap(({ engines }) => Object.keys(engines)))
  const engines = [...names].map((name) => engineOver(days, name)).sort((a, b) => b.requests - a.requests)
  const [calls, rescued, cached] = ['calls', 'rescued', 'cached'].map((figure) => sum(days, (it) => it[figure]))
  if (!calls && !engines.length) return h('p.empty', {}, t('history.none'))
  const tallest = Math.max(0, ...engines.flatMap(({ daily }) => daily.map((it) => it.requests)))
  const labelled = days.length > PERIODS[0] ? [days[0], days.at(-1)] : days
  const axis = h(`div.axis.${labelled === days ? 'daily' : ''}`, {}, labelled.map(({ day }) => h('span', {}, dayName(day))))
  const heading = (words) => h('th', { scope: 'col' }, words)
  const figures = [t('history.requests'), t('history.failures'), t('history.cost')]
  return [
    h('p', {}, t('history.summary', { calls, rescued, cached })),
    h(
      'table',
      {},
      h('thead', {}, h('tr', {}, [t('history.engine'), axis, ...figures].map(heading))),
      h('tbody', {}, engines.map((engine) => row(engine, tallest))),
    ),
    h(
      'p.key',
      {},
      h('span.fine', {}, t('history.answered')),
      h('span.bad', {}, t('history.failed')),
      t('history.scale', { tallest }),
    ),
  ]
}

export function drawHistory() {
  const choices = Object.fromEntries(PERIODS.map((days) => [days, t('history.period', { days })]))
  redraw(byId('periods'), tabs('period', choices, String(period), choose))
  const days = store.state?.history?.slice(-period)
  redraw(byId('history'), days ? chart(days) : h('p.empty', {}, t(store.state || store.failure ? 'notLoaded' : 'loading')))
}
