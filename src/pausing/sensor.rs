//! Asks something that may hang, such as a display or a driver, from a thread of its own.

use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

use crate::machine::{NoReading, Reading};

/// How long to wait for an answer while the last one can stand in for it.
const SHORT_WAIT: Duration = Duration::from_millis(250);
/// The last answer stands for this long, so that one slow or failed reading changes nothing.
const ANSWER_LASTS: Duration = Duration::from_secs(5);

pub struct Sensor<T> {
    /// Starts the thread, at the first question.
    start: Option<Box<dyn FnOnce() + Send>>,
    questions: Sender<()>,
    answers: Receiver<(Option<T>, Instant)>,
    is_awaited: bool,
    latest: Option<(T, Instant)>,
}

impl<T: Clone + Send + 'static> Sensor<T> {
    /// `open` runs on the sensor's thread. What it returns gives `None` if the machine does not tell.
    pub fn new<A: FnMut() -> Option<T> + 'static>(open: impl FnOnce() -> A + Send + 'static) -> Self {
        let (questions, to_answer) = mpsc::channel();
        let (answer, answers) = mpsc::channel();
        let start = move || {
            std::thread::spawn(move || {
                let mut ask = open();
                to_answer.iter().try_for_each(|()| answer.send((ask(), Instant::now())).ok())
            });
        };
        Self { start: Some(Box::new(start)), questions, answers, is_awaited: false, latest: None }
    }

    /// It waits for at most `patience`, and not at all for a sensor that still owes an earlier answer.
    pub fn read(&mut self, patience: Duration) -> Reading<T> {
        if let Some(start) = self.start.take() {
            start();
        }
        if self.is_awaited {
            self.receive(Duration::ZERO);
        }
        if !self.is_awaited {
            self.is_awaited = true;
            // A thread that has panicked never answers, which counts as silence.
            let _ = self.questions.send(());
            self.receive(if self.recent().is_some() { SHORT_WAIT } else { patience });
        }
        match self.recent() {
            Some(value) => Ok(value.clone()),
            None if self.is_awaited || self.latest.is_some() => Err(NoReading::Silent),
            None => Err(NoReading::Unsupported),
        }
    }

    fn receive(&mut self, patience: Duration) {
        let Ok((answer, at)) = self.answers.recv_timeout(patience) else { return };
        self.is_awaited = false;
        if let Some(value) = answer {
            self.latest = Some((value, at));
        }
    }

    fn recent(&self) -> Option<&T> {
        self.latest.as_ref().filter(|(_, at)| at.elapsed() < ANSWER_LASTS).map(|(value, _)| value)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const AMPLE: Duration = Duration::from_secs(60);

    /// It answers what it is sent, and hangs until then.
    fn scripted() -> (Sender<Option<u32>>, Sensor<u32>) {
        let (script, lines) = mpsc::channel();
        (script, Sensor::new(move || move || lines.recv().ok().flatten()))
    }

    fn age(sensor: &mut Sensor<u32>) {
        sensor.latest.as_mut().unwrap().1 -= ANSWER_LASTS;
    }

    #[test]
    fn a_sensor_that_hangs_is_not_waited_for_and_its_last_answer_stands_only_briefly() {
        let (script, mut sensor) = scripted();
        script.send(Some(1)).unwrap();
        assert_eq!(sensor.read(AMPLE), Ok(1));
        assert_eq!(sensor.read(Duration::MAX), Ok(1));
        age(&mut sensor);
        assert_eq!(sensor.read(Duration::MAX), Err(NoReading::Silent));

        script.send(Some(2)).unwrap();
        sensor.receive(AMPLE);
        assert_eq!(sensor.read(AMPLE), Ok(2));
    }

    #[test]
    fn a_sensor_that_stops_telling_differs_from_one_that_never_told() {
        let (script, mut sensor) = scripted();
        for answer in [None, Some(1), None] {
            script.send(answer).unwrap();
        }
        assert_eq!(sensor.read(AMPLE), Err(NoReading::Unsupported));
        assert_eq!(sensor.read(AMPLE), Ok(1));
        age(&mut sensor);
        assert_eq!(sensor.read(AMPLE), Err(NoReading::Silent));
    }
}
