// What the page knows, and what the visitor has chosen.

export const state = {
  board: null,
  queue: null,
  hours: null,
  job: null, // that of the open dialog, or {id, failure}
  whys: new Map(), // by job id
  failure: null, // {title, text}, while nothing new can be had
  updatedMs: 0,

  search: '',
  only: null, // a GPU's status, or 'idle'
  days: 7,
  rows: {}, // how many each list has been asked to show
  focusedNode: null,
  cursorMs: null, // where a chart is pointed at
};

export function choose(choices) {
  Object.assign(state, choices);
  dispatchEvent(new Event('choice'));
}

// Whether each word of the filter is in one of the texts.
export function matches(...texts) {
  if (!state.search) return true;

  const all = texts.join('\n').toLowerCase();
  return state.search.toLowerCase().split(/\s+/).every(word => all.includes(word));
}
