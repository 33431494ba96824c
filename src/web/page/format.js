// Figures as text. One that is not known is a dash.

const known = format => figure => (figure == null ? '–' : format(figure));

export const number = (figure, digits = 0) =>
  figure.toLocaleString('en', {minimumFractionDigits: digits, maximumFractionDigits: digits});
export const count = (figure, noun) => `${number(figure)} ${noun}${figure === 1 ? '' : 's'}`;
export const percent = known(figure => `${Math.round(figure)}%`);
export const celsius = known(figure => `${figure} °C`);
export const power = known(mw => (mw < 1e6 ? `${number(mw / 1e3)} W` : `${number(mw / 1e6, 1)} kW`));
export const gib = known(mib => number(mib / 1024, mib % 1024 && mib < 10240 ? 1 : 0));
export const memory = (usedMib, mib) =>
  (usedMib == null ? `${gib(mib)} GiB` : `${gib(usedMib)} / ${gib(mib)} GiB`);
export const hours = figure =>
  (figure < 0.01 ? '< 0.01' : number(figure, figure < 10 ? 2 : figure < 100 ? 1 : 0));

// "3 h 12 min": the two largest units.
export function span(ms) {
  const s = Math.floor(ms / 1000), min = Math.floor(s / 60), h = Math.floor(min / 60);
  const pair = (first, rest, unit) => (rest ? `${first} ${rest} ${unit}` : first);

  if (h >= 24) return pair(`${Math.floor(h / 24)} d`, h % 24, 'h');
  if (h) return pair(`${h} h`, min % 60, 'min');
  return min ? `${min} min` : `${s} s`;
}

// The time of day, with the date unless that is today's.
export function moment(ms, withSeconds = false) {
  const date = new Date(ms), isToday = date.toDateString() === new Date().toDateString();

  return date.toLocaleString(undefined, {
    ...(isToday ? {} : {month: 'short', day: 'numeric'}),
    hour: '2-digit', minute: '2-digit', second: withSeconds ? '2-digit' : undefined, hourCycle: 'h23',
  });
}
