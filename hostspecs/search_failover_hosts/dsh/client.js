// The browser half: the composer's switch, and our settings page in a frame.
window.__ModuleLoader__.load({
  id: 'dsh-failover-search',
  factory(require) {
    const { createElement: h, useEffect, useState } = require('react')

    const TITLE = 'Failover Search'
    const WORDS = {
      en: {
        label: 'Smart search',
        on: 'On: this session searches your providers first, then official search',
        off: 'Off: this session uses official search only',
        loading: 'Opening the settings…',
        newTab: 'Open in a new tab',
        unavailable: 'The settings could not be shown here. Run "search-failover ui" in a terminal.',
      },
      zh: {
        label: '智能搜索',
        on: '已开启：本会话先用你配置的服务商，失败后再用官方搜索',
        off: '已关闭：本会话只用官方搜索',
        loading: '正在打开设置…',
        newTab: '在新标签页打开',
        unavailable: '无法在此显示设置，请在终端运行 search-failover ui。',
      },
    }
    const words = () => (document.documentElement.lang.startsWith('zh') ? WORDS.zh : WORDS.en)

    function apply(ctx) {
      async function ask(endpoint, payload) {
        try {
          // The host half has one of these two routes, depending on DSH's version.
          const reply = await ctx.connection.rpc
            .call('/api', `failover-search/${endpoint}`, payload)
            .catch(() => ctx.connection.rpc.call('/failover-search', endpoint, payload))
          return reply.ok ? reply.value : { problem: reply.error.message }
        } catch (error) {
          return { problem: error.message }
        }
      }

      /** The host's `{answer}` or `{problem}`; empty until it arrives. */
      function useReply(endpoint, payload) {
        const [reply, setReply] = useState({})
        useEffect(() => void ask(endpoint, payload).then(setReply), [])
        return [reply, setReply]
      }

      function Switch({ sessionId }) {
        const [{ answer, problem }, setReply] = useReply('switch', { sessionId })
        const on = answer ?? true
        // It shows what the host confirmed, never what was only asked for.
        const flip = async () => setReply({ answer, ...(await ask('switch', { sessionId, on: !on })) })
        const tone = problem ? 'state-error-primary' : on ? 'state-business-primary' : 'label-tertiary'
        const style = {
          padding: '3px 10px',
          border: '1px solid currentColor',
          borderRadius: 14,
          background: 'none',
          color: `var(--dsw-alias-${tone})`,
          font: 'inherit',
          fontSize: 13,
          whiteSpace: 'nowrap',
          cursor: 'pointer',
        }
        const title = problem ?? words()[on ? 'on' : 'off']
        return h(
          'button',
          { type: 'button', role: 'switch', 'aria-checked': on, title, style, onClick: flip },
          h('span', { 'aria-hidden': true }, on ? '● ' : '○ '),
          words().label,
        )
      }

      function Settings() {
        const [{ answer: url, problem }] = useReply('settings', { origin: location.origin })
        if (problem) return h('p', { role: 'alert' }, `${words().unavailable} (${problem})`)
        if (!url) return h('p', null, words().loading)
        const link = { color: 'var(--dsw-alias-state-business-primary)', fontSize: 13 }
        const frame = { display: 'block', width: '100%', height: '78vh', marginTop: 8, border: 0, borderRadius: 8 }
        return h(
          'div',
          null,
          h('a', { href: url, target: '_blank', rel: 'noreferrer', style: link }, words().newTab),
          h('iframe', { src: url, title: TITLE, allow: 'clipboard-write', style: frame }),
        )
      }

      const seat = (name, options, component) => ctx.slots.register({ name, ...options }, component)
      const id = 'failover-search'
      const SessionSwitch = ({ sessionId }) => sessionId ? h(Switch, { key: sessionId, sessionId }) : null
      ctx.slots.inject('conversation.input.left', () => seat('conversation.input.left', { id, order: 50 }, SessionSwitch))
      // Only a DSH that has a detail page offers this slot. The page then moves there from Settings.
      const leaveSettings = ctx.slots.inject('settings.section', () =>
        seat('settings.section', { id, order: 50, label: () => TITLE }, Settings),
      )
      ctx.slots.inject('plugins.bundle.config', () => {
        leaveSettings()
        return seat('plugins.bundle.config', { key: 'dsh-failover-search' }, Settings)
      })
    }

    return { inject: ['slots', 'connection'], apply }
  },
})
