// The clock that deadlines read.
//
// A browser's clock moves in ticks of 0.1 to 1 ms, and a whole fit can be shorter than one. But the
// core polls its deadline every few microseconds. So time is told by counting polls, at the pace
// that earlier calls have shown, and the count is kept within a tick of the browser's clock.

// The pace that is assumed at first: about that of a Cascade on a desktop processor.
const FIRST_MILLISECONDS = 1;
const FIRST_POLLS = 500;
// The pace is a mean over about this many ticks, so that the rounding of each matters little.
const TICKS_REMEMBERED = 128;

/** The smallest step that the browser's clock has been seen to take, in milliseconds. */
let tick = Number.POSITIVE_INFINITY;
/** The call that is under way. */
let call = null;

/** The milliseconds since the present call's first poll. */
export function pollClock() {
  const reading = performance.now();
  if (call.polls === 0) {
    call.first = reading;
  } else if (reading > call.last) {
    tick = Math.min(tick, reading - call.last);
  }
  call.last = reading;
  const counted = call.polls * call.millisecondsPerPoll;
  call.polls += 1;
  const elapsed = reading - call.first;
  return Math.min(Math.max(counted, elapsed - tick), elapsed + tick);
}

/** How often one fitter or tracker polls its deadline. */
export class Pace {
  #milliseconds = FIRST_MILLISECONDS;
  #polls = FIRST_POLLS;

  /** Gives the result of `work`, which has a deadline of so many seconds, or none. */
  run(deadline, work) {
    if (deadline === undefined) return work();
    call = { millisecondsPerPoll: this.#milliseconds / this.#polls, polls: 0, first: 0, last: 0 };
    const result = work();
    // A call that ran far over was interrupted, which says nothing about the pace.
    this.#milliseconds += Math.min(call.last - call.first, 1000 * deadline + 2 * tick);
    this.#polls += call.polls;
    const kept = Math.min(1, (TICKS_REMEMBERED * tick) / this.#milliseconds);
    this.#milliseconds *= kept;
    this.#polls *= kept;
    return result;
  }
}
