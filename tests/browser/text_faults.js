// Every text on the page that is cut off or printed over another.
() => {
  const texts = [], faults = [], slack = 1.5;
  const main = document.querySelector('[data-testid="stMain"]');
  const within = (node) => {
    const title = node.parentElement.closest("figure")?.querySelector("figcaption");
    return title ? ` in "${title.firstChild.data}"` : "";
  };
  const walker = document.createTreeWalker(main, NodeFilter.SHOW_TEXT);
  while (walker.nextNode()) {
    const node = walker.currentNode, parent = node.parentElement, words = node.data.trim();
    const drawn = parent.closest("svg") && parent.closest("text");
    if (!words || parent.closest("option, style, script, canvas") || !parent.checkVisibility({ visibilityProperty: true, opacityProperty: true })) continue;
    const range = document.createRange();
    range.selectNodeContents(node);
    const slanted = drawn && /rotate\((?!-?90,|0[,)])/.test(drawn.getAttribute("transform") ?? "");
    for (const whole of range.getClientRects()) {
      // A line's box is taller than its letters.
      const upright = !drawn || !/rotate\(-?90/.test(drawn.getAttribute("transform") ?? "");
      const dy = upright ? whole.height * 0.22 : 0, dx = upright ? 0 : whole.width * 0.22;
      let box = { left: whole.left + dx, right: whole.right - dx, top: whole.top + dy, bottom: whole.bottom - dy };
      for (let outer = parent; box && outer !== main.parentElement; outer = outer.parentElement) {
        const style = getComputedStyle(outer), frame = outer.getBoundingClientRect();
        if (style.overflowX === "visible" && style.overflowY === "visible") continue;
        if (frame.width <= 1) box = null; // For screen readers only.
        else {
          const beside = box.left < frame.left - slack || box.right > frame.right + slack;
          const above = box.top < frame.top - slack || box.bottom > frame.bottom + slack;
          const scrolls = (overflow) => overflow === "auto" || overflow === "scroll";
          if ((beside && (outer === main || !scrolls(style.overflowX))) || (above && !scrolls(style.overflowY))) faults.push(`cut off: ${words}${within(node)}`);
          if ((beside || above) && outer !== main) box = null;
        }
      }
      if (box && !slanted) texts.push({ ...box, words, node });
    }
  }
  texts.forEach((one, at) => {
    for (const other of texts.slice(0, at)) {
      const across = Math.min(one.right, other.right) - Math.max(one.left, other.left);
      const down = Math.min(one.bottom, other.bottom) - Math.max(one.top, other.top);
      if (one.node !== other.node && across > slack && down > slack) faults.push(`overprinted: ${other.words} / ${one.words}${within(one.node)}`);
    }
  });
  for (const box of main.querySelectorAll(".live input[type=number]")) {
    if (box.scrollWidth > box.clientWidth + slack) faults.push(`cut off: ${box.value}`);
  }
  return [...new Set(faults)];
}
