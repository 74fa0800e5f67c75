// Translates between DSH's two web tools and ours. `ours(tool, args)` asks the server; `next()` runs DSH's own.

// DSH's own defaults.
const MAX_QUERIES = 10
const MAX_MERGED_SOURCES = 10
const PAGE_CHARS = 100000

const GONE = [404, 410]

const isText = (value) => typeof value === 'string' && value.trim() !== ''
const success = (value) => ({ isError: false, content: [], value })
const joined = (notes) => notes.filter(Boolean).join('\n\n')

export async function webSearch({ arguments: args, signal }, next, ours) {
  const asked = args?.queries
  // DSH words the refusal of bad arguments.
  if (!Array.isArray(asked) || !asked.length || asked.length > MAX_QUERIES || !asked.every(isText)) return next()
  const queries = [...new Set(asked)]
  const outcomes = await Promise.allSettled(queries.map((query) => ours('search', { query })))
  signal.throwIfAborted()

  const replies = outcomes.flatMap((outcome) => outcome.value ?? [])
  const failure = outcomes.find((outcome) => outcome.status === 'rejected')?.reason
  if (failure && !replies.some((reply) => reply.results.length)) return officialSearch(next, failure)

  const notes = outcomes.map(({ value, reason }, index) => {
    const note = reason?.message ?? value.meta.note
    return note && queries.length > 1 ? `${JSON.stringify(queries[index])}: ${note}` : note
  })
  const sources = interleave(replies.map((reply) => reply.results))
  const limit = Math.max(MAX_MERGED_SOURCES, ...replies.map((reply) => reply.results.length))
  // DSH says "No results found." only when there is no content.
  const content = joined([!sources.length && 'No results found.', ...notes])
  return success({
    ...(content && { content }),
    sources: sources.slice(0, limit).map(toSource),
    truncated: sources.length > limit || replies.some((reply) => reply.meta.truncated),
  })
}

async function officialSearch(next, failure) {
  const official = await next()
  if (official.isError) throw new Error(`${failure.message}\nOfficial search failed too: ${official.error.message}`)
  const note = `This answer is from official search. Failover Search, asked first, said: ${failure.message}`
  return success({ ...official.value, content: joined([official.value.content, note]) })
}

/** Every list's first result, then every second, so that a cap treats all queries alike. */
function interleave(lists) {
  const ranked = lists.flatMap((list) => list.map((result, rank) => ({ result, rank })))
  const byUrl = new Map()
  for (const { result } of ranked.sort((a, b) => a.rank - b.rank)) {
    if (!byUrl.has(result.url)) byUrl.set(result.url, result)
  }
  return [...byUrl.values()]
}

/** DSH rejects a field that is present but null or undefined. */
function toSource({ url, title, snippet, publishedDate }) {
  return { url, title, ...(snippet && { snippet }), ...(publishedDate && { publishedAt: publishedDate }) }
}

export async function webFetch({ arguments: args, signal }, next, ours) {
  const own = await next()
  const status = own.value?.statusCode
  if (signal.aborted || !isText(args?.url) || status < 400 || GONE.includes(status)) return own
  try {
    const page = await ours('fetch', { url: args.url, max_length: PAGE_CHARS })
    return success({
      url: page.url,
      statusCode: 200,
      body: { kind: 'text', content: joined([page.meta.note && `Note: ${page.meta.note}`, page.content]) },
      truncated: Boolean(page.next_start_index),
    })
  } catch (error) {
    signal.throwIfAborted()
    if (own.error?.info?.code === 'WEB_PROVIDER_UNAVAILABLE') throw error
    throw new Error(`${error.message}\nDSH's own fetcher failed too: ${own.error?.message ?? `HTTP ${status}`}`)
  }
}
