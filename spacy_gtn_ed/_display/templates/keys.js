// An element with `data-group` is one stop for Tab, and arrow keys move among its controls.
// In the list, up and down go from item to item.
const groupOf = element => element.closest("[data-group]");
const membersOf = group => all("button, a, [type=checkbox]", group).filter(member => groupOf(member) === group);
const isShown = element => element.getClientRects().length > 0;
const itemOf = element => element.closest("#list > :is(tbody, li)") ?? element;

document.addEventListener("focusin", ({ target }) => {
  if (groupOf(target)) groupOf(target).visited = target;
});
document.addEventListener("keydown", event => {
  const { key, target } = event, group = groupOf(target);
  if (key === "Tab") {  // Members come and go, so the stops are chosen only now.
    for (const other of all("[data-group]")) {
      const members = membersOf(other), shown = members.filter(isShown);
      const stop = shown.find(member => other.visited?.contains(member)) ?? shown[0];
      for (const member of members) member.tabIndex = member === stop ? 0 : -1;
    }
  }
  if (!group || event.altKey || event.metaKey || !/^(Arrow|Home|End)/.test(key)) return;
  const members = membersOf(group).filter(isShown);
  const firsts = members.filter((member, index) => !index || itemOf(member) !== itemOf(members[index - 1]));
  const at = members.indexOf(target), item = firsts.findIndex(first => itemOf(first) === itemOf(target));
  if (item < 0) return;
  event.preventDefault();
  ({
    ArrowLeft: members[at - 1], ArrowRight: members[at + 1],
    ArrowUp: firsts[item - 1], ArrowDown: firsts[item + 1],
    Home: firsts[0], End: firsts.at(-1),
  })[key]?.focus();
});
