// What an account has used, and what it has left.

import { h } from './dom.js'
import { moment, t } from './language.js'

const WARN_FROM = 0.9

const unitName = (unit) => (['credits', 'requests'].includes(unit) ? t(`unit.${unit}`) : unit)

function meter(used, limit, caption) {
  const share = limit ? Math.min(Math.max(used / limit, 0), 1) : 1
  const percent = Math.floor(share * 100 + 1e-6)
  const tone = share === 1 ? 'bad' : share >= WARN_FROM ? 'warn' : 'fine'
  const words = t('usage.of', { used, limit, caption })
  return h(
    `div.meter.${tone}`,
    {},
    h('span', {}, words),
    h('b', {}, tone === 'warn' ? t('usage.nearly', { percent }) : `${percent}%`),
    h(
      'div.track',
      { role: 'meter', 'aria-label': words, 'aria-valuenow': percent },
      h('div', { style: { width: `${share * 100}%` } }),
    ),
  )
}

function reported({ used, limit, balance, unit }) {
  if (used !== undefined && limit) return meter(used, limit, unitName(unit))
  const [kind, figure] = balance === undefined ? ['usage.used', used] : ['usage.left', balance]
  return figure !== undefined && h('p.figure', {}, t(kind, { amount: figure, unit: unitName(unit) }))
}

/** The local count matters where the provider gives no limit, or where it is the nearer one. */
function counted(provider, { usage, quota_used: used, quota_limit: limit, used_requests }) {
  if (limit === undefined) return !usage && h('p.hint', {}, t('usage.sent', { count: used_requests }))
  if (usage?.limit && used / limit < Math.max(usage.used / usage.limit, 0.5)) return null
  return meter(used, limit, t(`period.${provider.quota_type}`))
}

/** `plan` says when a look-up that had to wait will be made. */
export function usageOf(provider, account, plan) {
  const { usage, usage_fetched_at, usage_failure, condition } = account
  const remarks = usage && [usage.plan, usage.detail, t('usage.fetched', { time: moment(usage_fetched_at) })]
  return h(
    'div.usage',
    {},
    usage && reported(usage),
    counted(provider, account),
    remarks && h('p.hint', {}, remarks.filter(Boolean).join(' · ')),
    usage_failure && condition !== 'rejected' && h('p.problem', {}, t('usage.failed', { outcome: usage_failure })),
    plan && h('p.caution', {}, plan),
  )
}
