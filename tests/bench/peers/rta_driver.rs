// Times response-time-analysis-rs for bench_sporadic. It is an example of that crate, not of takt.
//
// Arguments: "preemptive" or "non-preemptive", and a file with a line for each task set: the period
// and wcet of each task, most urgent first. It prints the least CPU time, in nanoseconds, that one pass
// over all the sets took, and the sum of their bounds.
use std::hint::black_box;

use response_time_analysis::arrival::Sporadic;
use response_time_analysis::demand::RBF;
use response_time_analysis::fixed_priority::{fully_nonpreemptive, fully_preemptive};
use response_time_analysis::time::{Duration, Service};
use response_time_analysis::wcet::Scalar;

extern "C" {
    fn clock_gettime(clock: i32, time: *mut [i64; 2]) -> i32;
}

fn thread_time() -> i64 {
    const CLOCK_THREAD_CPUTIME_ID: i32 = 3;
    let mut time = [0, 0];
    unsafe { clock_gettime(CLOCK_THREAD_CPUTIME_ID, &mut time) };
    time[0] * 1_000_000_000 + time[1]
}

struct Set {
    tasks: Vec<RBF<Sporadic, Scalar>>,
    blocking: Vec<u64>,
}

fn parse(line: &str) -> Set {
    let numbers: Vec<u64> = line.split_whitespace().map(|n| n.parse().unwrap()).collect();
    let tasks = numbers.chunks(2).map(|task| {
        let arrivals = Sporadic::new_zero_jitter(Duration::from(task[0]));
        RBF::new(arrivals, Scalar::new(Service::from(task[1])))
    });
    let wcets: Vec<u64> = numbers.chunks(2).map(|task| task[1]).collect();
    let blocking = (1..=wcets.len()).map(|i| wcets[i..].iter().max().map_or(0, |c| c - 1));
    Set { tasks: tasks.collect(), blocking: blocking.collect() }
}

fn bound(set: &Set, i: usize, preemptive: bool) -> u64 {
    let limit = Duration::from(1 << 60);
    let (task, above) = (&set.tasks[i], &set.tasks[..i]);
    let result = if preemptive {
        fully_preemptive::dedicated_uniproc_rta(task, above, limit)
    } else {
        let task = fully_nonpreemptive::TaskUnderAnalysis {
            wcet: task.wcet,
            arrivals: &task.arrival_bound,
            blocking_bound: Service::from(set.blocking[i]),
        };
        fully_nonpreemptive::dedicated_uniproc_rta(&task, above, limit)
    };
    result.unwrap().into()
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let preemptive = arguments[1] == "preemptive";
    let text = std::fs::read_to_string(&arguments[2]).unwrap();
    let sets: Vec<Set> = text.lines().map(parse).collect();
    let (mut best, mut sum, mut passes) = (i64::MAX, 0, 0);
    let begun = thread_time();
    while passes < 3 || thread_time() - begun < 300_000_000 {
        let start = thread_time();
        sum = 0;
        for set in black_box(&sets) {
            sum += (0..set.tasks.len()).map(|i| bound(set, i, preemptive)).sum::<u64>();
        }
        best = best.min(thread_time() - start);
        passes += 1;
    }
    println!("{best} {sum}");
}
