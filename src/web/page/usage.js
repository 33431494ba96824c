// The panels at the side: GPUs that jobs leave idle, and GPU-hours by user.

import {h} from './dom.js';
import * as format from './format.js';
import {heading, jobLink, meter, note, shorten} from './parts.js';
import {choose, matches, state} from './state.js';

const PERIODS = new Map([[1, '24 h'], [7, '7 d'], [30, '30 d']]);

// Each job with the places at which it is idle; the one that wastes most comes first.
function idleJobs(board) {
  const jobs = new Map();

  for (const node of board.nodes) {
    node.gpus.forEach((gpu, index) => {
      for (const job of gpu.jobs.filter(each => each.idleMs)) {
        if (!jobs.has(job.id)) jobs.set(job.id, {...job, places: new Map(), wasteMs: 0});

        const entry = jobs.get(job.id);
        entry.places.set(node.name, [...entry.places.get(node.name) ?? [], index]);
        entry.idleMs = Math.max(entry.idleMs, job.idleMs);
        entry.wasteMs += job.idleMs * job.part;
      }
    });
  }
  return [...jobs.values()].sort((a, b) => b.wasteMs - a.wasteMs || a.id - b.id);
}

function idleRow(job) {
  const places = [...job.places].map(([node, indexes]) => `${node} GPU ${indexes.join(', ')}`).join('; ');

  return h('li', {'data-key': job.id}, jobLink(job), h('b', null, format.span(job.idleMs)),
    h('small', {title: places}, `${job.user} · ${job.part < 1 ? 'a share of ' : ''}${places}`));
}

export function idle(board) {
  const all = idleJobs(board), limit = format.span(board.idleAfterMs);
  const [jobs, more] = shorten('idle',
    all.filter(job => matches(job.label, job.name, job.user, ...job.places.keys())), 6);
  const nothing = board.hidesJobs ? 'Jobs are private on this cluster.'
    : all.length ? 'No job matches.'
      : board.sums.whole + board.sums.shared && board.sums.milliwatts == null && board.sums.util == null
        ? 'These GPUs do not tell how busy they are.' : `No job has left a GPU idle for ${limit}.`;

  return [
    heading('Allocated but idle', null, h('small', null, `for ${limit} or more`)),
    jobs.length ? h('ul.idlers', null, jobs.map(idleRow)) : note(nothing),
    more,
  ];
}

function bars({users: all, hidden, failure}) {
  const most = all?.reduce((top, user) => Math.max(top, user.hours), 0);
  const [users, more] = shorten('hours',
    (all ?? []).filter(user => matches(user.user)).sort((a, b) => b.hours - a.hours), 8);

  if (failure || hidden) return note(failure ?? 'Usage is private on this cluster.');
  if (!users.length) return note(all.length ? 'No user matches.' : 'No job has had a GPU in this time.');
  return [h('ul.bars', null, users.map(user => h('li', {'data-key': user.user},
    h('bdi', null, user.user), meter(user.hours / most), h('b', null, format.hours(user.hours))))), more];
}

export function hours() {
  const period = ([days, text]) => h('button',
    {type: 'button', 'aria-pressed': String(days === state.days), onclick: () => choose({days})}, text);

  return [
    heading('GPU-hours', null, h('div.switch', {role: 'group', 'aria-label': 'Period'}, [...PERIODS].map(period))),
    state.hours?.days === state.days ? bars(state.hours) : note('Adding up…'),
  ];
}
