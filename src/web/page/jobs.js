// The lists of jobs that run and wait.

import {sparkline} from './chart.js';
import {h} from './dom.js';
import * as format from './format.js';
import {heading, jobLink, note, shorten} from './parts.js';
import {matches, state} from './state.js';

const ROWS_AT_FIRST = 10;

export const gpusOf = job => (/^\d+$/.test(job.gpus) ? format.count(Number(job.gpus), 'GPU') : job.gpus ?? 'no GPU');

export function forecast(why) {
  return why?.startMs > 0 && `It should start by ${format.moment(why.startMs)}${why.nodes ? ` on ${why.nodes}` : ''}.`;
}

const cell = (kind, ...children) => h('td', {class: kind}, children);
const firstCells = job =>
  [cell('what', jobLink(job)), cell('user', h('bdi', null, job.user)), cell('size', gpusOf(job))];

function runningRow(job) {
  const util = job.series.points.at(-1)?.[1];

  return h('tr', {'data-key': job.id}, firstCells(job),
    cell('where', h('span', {title: job.nodes}, job.nodes)),
    cell('time', job.state === 'RUNNING' ? format.span(job.runMs) : job.state.toLowerCase()),
    cell('use', util != null && h('span', null, sparkline(job.series), h('b', null, format.percent(util)))));
}

function waitingRow(job) {
  const why = state.whys.get(job.id);

  return h('tr', {'data-key': job.id, 'data-why': job.id}, firstCells(job),
    cell('time', format.span(job.waitMs)),
    cell('why', h('p', null, h('span.badge', null, job.reason), ' ', h('span.forecast', null, forecast(why)), ' ', why?.causes.join(' '))));
}

function list(name, title, columns, row) {
  const {queue, board} = state, total = queue[`${name}Count`], all = queue[name];
  const [jobs, more] = shorten(name,
    all.filter(job => matches(job.label, job.name, job.user, job.partition, job.nodes)), ROWS_AT_FIRST);
  const nothing = board.hidesJobs && total ? 'Jobs are private on this cluster. squeue shows you your own.'
    : all.length ? 'No job matches.' : `No job is ${name}.`;

  return [
    heading(title, format.number(total)),
    jobs.length === 0 ? note(nothing) : h('table', {class: name},
      h('thead', null, h('tr', null,
        Object.entries(columns).map(([kind, text]) => h('th', {class: kind, scope: 'col'}, text)))),
      h('tbody', null, jobs.map(row))),
    more,
    !more && all.length === queue.rowsMax && note(`Only the first ${all.length} are here. squeue lists all.`),
  ];
}

const FIRST_COLUMNS = {what: 'Job', user: 'User', size: 'GPUs'};

export const running = () =>
  list('running', 'Running', {...FIRST_COLUMNS, where: 'Nodes', time: 'Time', use: 'Utilisation'}, runningRow);
export const waiting = () =>
  list('waiting', 'Waiting', {...FIRST_COLUMNS, time: 'Waited', why: 'Why'}, waitingRow);
