// Runs in every frame before the page's own scripts, to tell when they have finished.
(() => {
  const SOON_MS = 1000
  const LOOK_AFTER_MS = 40
  const MOST_REPEATS = 2
  const SIGNS = "[aria-busy=true], [role=progressbar]:not([aria-valuenow]), [class*=spinner i], " +
    "[class*=skeleton i], [class*=loading i], [id*=loading i]"
  const WAITING_WORDS = /^\s*(loading|please wait|正在加载|加载中)[^.…]{0,30}(\.{3}|…)\s*$/i
  const SHORT_PAGE = 20_000
  const later = setTimeout.bind(window)
  const whenIdle = requestIdleCallback.bind(window)
  const now = performance.now.bind(performance)
  const timers = new Map()
  const repeats = new Map()
  const shadows = new Map()

  const after = (owner, name, note) => {
    owner[name] = new Proxy(owner[name], {
      apply(original, self, given) {
        const result = Reflect.apply(original, self, given)
        note(result, self, ...given)
        return result
      },
    })
  }

  // A timer that is set again and again is a clock or a poll, and would be waited for without end.
  for (const name of ["setTimeout", "setInterval"]) {
    after(window, name, (id, _, callback, delay) => {
      if (!(delay > LOOK_AFTER_MS && delay <= SOON_MS)) return
      const kind = `${delay} ${String(callback).slice(0, 200)}`
      repeats.set(kind, (repeats.get(kind) ?? 0) + 1)
      if (repeats.get(kind) <= MOST_REPEATS) timers.set(id, now() + Number(delay))
    })
  }
  for (const name of ["clearTimeout", "clearInterval"]) after(window, name, (_, __, id) => timers.delete(id))
  after(Element.prototype, "attachShadow", (root, host) => shadows.set(host, root))

  // What would load on scrolling loads at once.
  window.IntersectionObserver = new Proxy(IntersectionObserver, {
    construct: (original, [callback, options], target) =>
      Reflect.construct(original, [callback, {...options, rootMargin: "20000px 0px"}], target),
  })
  window.open = window.print = () => null
  // Its loading is never reported as finished. Pages do without it, as on many phones.
  delete window.SharedWorker

  const isInView = element => {
    const box = element.getBoundingClientRect()
    return box.width > 0 && box.height > 0 && box.bottom > 0 && box.top < innerHeight &&
      element.checkVisibility({opacityProperty: true, visibilityProperty: true})
  }
  // With much text inside it, the name is a leftover or means something else.
  const isSign = element => element.textContent.length < 100 && isInView(element)

  const saysLoading = root => {
    const texts = document.createTreeWalker(root, NodeFilter.SHOW_TEXT)
    while (texts.nextNode()) {
      const {data, parentElement} = texts.currentNode
      if (WAITING_WORDS.test(data) && parentElement && isInView(parentElement)) return true
    }
  }

  const look = () => {
    const roots = [document.body, ...shadows.values()].filter(root => root?.isConnected)
    for (const [id, due] of timers) if (due < now() - LOOK_AFTER_MS) timers.delete(id)
    const length = roots.reduce((sum, root) => sum + root.textContent.length, 0)
    return {
      length,
      busy: document.readyState === "loading" || timers.size > 0 ||
        [...document.querySelectorAll(SIGNS)].slice(0, 50).some(isSign) ||
        (length < SHORT_PAGE && roots.some(saysLoading)),
      inert: !document.querySelector("script, meta[http-equiv], [onload], iframe, frame"),
    }
  }

  Object.defineProperty(window, Symbol.for("search-failover"), {
    value: {
      shadowOf: host => Reflect.get(Element.prototype, "shadowRoot", host) ?? shadows.get(host),
      // Frameworks render in slices, and leave no idle time until they are done.
      look: () => new Promise(done => later(() => whenIdle(done, {timeout: 250}), LOOK_AFTER_MS)).then(look),
    },
  })
})()
