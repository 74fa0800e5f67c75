// Brings into view what a screenshot should show. For an SVG, returns the size that it then has.
fragment => {
  const root = document.documentElement
  if (!(root instanceof SVGSVGElement)) {
    const target = fragment && (document.getElementById(fragment) ?? document.getElementsByName(fragment)[0])
    if (!target) return null
    target.scrollIntoView({behavior: "instant"})
    // A bar that stays at the top of the screen would cover the target.
    const bars = document.elementsFromPoint(innerWidth / 2, 2)
      .filter(it => ["fixed", "sticky"].includes(getComputedStyle(it).position) && !it.contains(target))
    const covered = Math.max(0, ...bars.map(it => it.getBoundingClientRect().bottom).filter(y => y < innerHeight / 3))
    scrollBy({top: Math.min(0, target.getBoundingClientRect().top - covered), behavior: "instant"})
    return null
  }
  if (!root.viewBox.baseVal?.width) {
    const isSized = ["width", "height"].every(side => /^[\d.]+[a-z]*$/.test(root.getAttribute(side) ?? ""))
    const {x, y, width, height} = isSized ? root.getBoundingClientRect() : root.getBBox()
    root.setAttribute("viewBox", `${x} ${y} ${width} ${height}`)
  }
  const {width, height} = root.viewBox.baseVal
  const scale = Math.min(innerWidth / width, innerHeight / height, 4)
  const size = [Math.floor(width * scale), Math.floor(height * scale)]
  Object.assign(root.style, {width: `${size[0]}px`, height: `${size[1]}px`, maxWidth: "none", maxHeight: "none"})
  return size
}
