// Asks the helper for its documents while the page is in view, and draws them.

import {details, dismiss, subject} from './details.js';
import {h, render} from './dom.js';
import {moment} from './format.js';
import {running, waiting} from './jobs.js';
import {map} from './map.js';
import {choose, state} from './state.js';
import {summary} from './summary.js';
import {hours, idle} from './usage.js';

const REFRESH_MS = 2000;
const HOURS_MS = 30 * 1000;
const WHY_MS = 10 * 1000;
const LATE_MS = 8000;
const NO_CONTROLLER = 'The controller does not answer';

const $ = id => document.getElementById(id);
const dialog = $('details');

// Fails with the `title` and `text` to show.
async function ask(path) {
  let response, text;

  try {
    response = await fetch(`api/${path}`);
    text = await response.text();
  } catch {
    throw {title: 'berth web does not answer', text: 'It has been stopped, or this machine cannot reach it.'};
  }
  if (!response.ok) throw {title: NO_CONTROLLER, text: text.trim()};
  return JSON.parse(text);
}

function drawDialog() {
  const wanted = subject();

  if (wanted) render(dialog, details(wanted));
  if (wanted && !dialog.open) dialog.showModal();
  if (!wanted && dialog.open) dialog.close();
}

function drawHealth({board, failure, updatedMs}) {
  document.body.classList.toggle('stale', Boolean(failure));
  render($('pulse'), failure ? 'Offline' : board ? 'Live' : 'Connecting');
  render($('alarm'), failure && h('div.alarm', null, h('h2', null, failure.title),
    h('p', null, 'Running jobs go on. This page keeps trying',
      board ? `, and below is how things stood at ${moment(updatedMs, true)}.` : '.'),
    h('pre', null, failure.text)));
}

function draw() {
  const {board, queue} = state;

  drawHealth(state);
  drawDialog();
  if (!board) return;

  const name = board.cluster === 'berth' ? '' : board.cluster; // that of a cluster with no files
  document.title = name ? `${name} · Berth` : 'Berth';
  document.querySelector('main').hidden = false;
  render($('cluster'), name);
  render($('version'), `Berth ${board.version}`);
  render($('summary'), summary(board, queue));
  render($('map'), map(board));
  render($('running'), running());
  render($('waiting'), waiting());
  render($('idle'), idle(board));
  render($('hours'), hours());
}

// Makes a function that does nothing while an earlier call of it is still at work.
function single(work) {
  let isBusy = false;

  return async () => {
    if (isBusy) return;
    isBusy = true;
    try {
      await work();
    } finally {
      isBusy = false;
    }
  };
}

const loadHours = single(async () => {
  const {days} = state;

  if (state.hours?.days === days && !state.hours.failure && Date.now() - state.hours.askedMs < HOURS_MS) return;

  const answer = await ask(`hours?days=${days}`).catch(failure => ({failure: `${failure.title}.`}));
  state.hours = {...answer, days, askedMs: Date.now()};
  render($('hours'), hours());
});

const loadJob = single(async () => {
  const id = subject()?.job;

  if (!id) return;
  state.job = await ask(`job?id=${id}`).catch(failure => ({id, failure: failure.text}));
  drawDialog();
});

function isInView(element) {
  const {top, bottom} = element.getBoundingClientRect();

  return bottom > -innerHeight && top < 2 * innerHeight;
}

// The scheduler works each one out afresh, so only those near the window are asked for.
const loadWhys = single(async () => {
  const rows = [...document.querySelectorAll('[data-why]')].filter(isInView);
  const ids = new Set(rows.map(row => Number(row.dataset.why)));
  const jobs = state.queue?.waiting.filter(job => ids.has(job.id)) ?? [];

  if (subject()?.job && state.job?.state === 'PENDING') jobs.unshift(state.job);
  for (const [id, why] of state.whys) if (Date.now() - why.askedMs > 10 * WHY_MS) state.whys.delete(id);
  for (const {id} of jobs) {
    if (Date.now() - (state.whys.get(id)?.askedMs ?? 0) < WHY_MS) continue;

    const why = await ask(`why?id=${id}`).catch(() => null);
    if (!why) continue;
    state.whys.set(id, {...why, askedMs: Date.now()});
    if (state.board) render($('waiting'), waiting());
    drawDialog();
  }
});

async function loadCluster() {
  const late = setTimeout(() => {
    state.failure ??= {title: NO_CONTROLLER, text: `There has been no answer for ${LATE_MS / 1000} seconds.`};
    draw();
  }, LATE_MS);

  try {
    const [board, queue] = await Promise.all([ask('board'), ask('queue')]);
    Object.assign(state, {board, queue, failure: null, updatedMs: Date.now()});
  } catch (failure) {
    state.failure = failure;
  }
  clearTimeout(late);
}

function loadRest() {
  if (state.failure) return;
  loadHours();
  loadJob().then(loadWhys);
}

// A large cluster is asked less often.
async function refresh() {
  if (!document.hidden) {
    await loadCluster();
    draw();
    loadRest();
  }
  setTimeout(refresh, document.hidden ? 500 : Math.max(REFRESH_MS, state.board?.nodes.length * 4 || 0));
}

function setTheme(isDark) {
  document.documentElement.dataset.theme = isDark ? 'dark' : 'light';
  $('theme').setAttribute('aria-pressed', isDark);
}

// The system's, unless the visitor has chosen the other. Storage may be forbidden.
function followTheme() {
  const system = matchMedia('(prefers-color-scheme: dark)');
  const stored = action => {
    try {
      return action(localStorage);
    } catch {
      return null;
    }
  };
  const apply = () => {
    const chosen = stored(storage => storage.getItem('theme'));
    setTheme(chosen ? chosen === 'dark' : system.matches);
  };

  apply();
  system.onchange = apply;
  $('theme').onclick = () => {
    const isDark = document.documentElement.dataset.theme !== 'dark';

    setTheme(isDark);
    stored(storage => (isDark === system.matches ? storage.removeItem('theme')
      : storage.setItem('theme', isDark ? 'dark' : 'light')));
  };
}

addEventListener('choice', () => {
  if (dialog.open) return drawDialog();
  draw();
  loadRest();
});
addEventListener('hashchange', () => {
  state.cursorMs = null;
  drawDialog();
  loadRest();
});
addEventListener('keydown', event => {
  if (event.key !== '/' || dialog.open || event.target === $('search')) return;
  event.preventDefault();
  $('search').focus();
});
$('search').oninput = event => choose({search: event.target.value.trim()});
dialog.onclick = event => event.target === dialog && dismiss();
dialog.oncancel = dismiss;
followTheme();
draw();
refresh();
