// Each session's "Smart search" switch: one small file, so that off stays off when DSH restarts.
import { existsSync, mkdirSync, readFileSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'

export class Switches {
  #folder
  #parentOf

  constructor(folder, parentOf) {
    this.#folder = folder
    this.#parentOf = parentOf
  }

  /** A subagent or a fork follows its parent until it is given a setting of its own. */
  isOn(sessionId) {
    for (let id = sessionId; id; id = this.#parentOf(id)) {
      if (existsSync(this.#file(id))) return readFileSync(this.#file(id), 'utf8') === 'on'
    }
    return true
  }

  set(sessionId, on) {
    mkdirSync(this.#folder, { recursive: true })
    writeFileSync(this.#file(sessionId), on ? 'on' : 'off')
  }

  #file(sessionId) {
    return join(this.#folder, `${encodeURIComponent(sessionId)}.txt`)
  }
}
