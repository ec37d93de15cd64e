//! `--part`, which a cluster's variables can fill in.

use std::collections::BTreeSet;
use std::str::FromStr;

use lendwatt_input::whole_number;

use crate::parts::{Part, PartError};

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum PartOption {
    Named(Part),
    /// `auto`, or `auto/N`.
    Auto {
        count: Option<u32>,
    },
}

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
pub enum ClusterError {
    #[error(
        "--part auto found neither SLURM_ARRAY_TASK_ID nor JOB_COMPLETION_INDEX. Run it in a Slurm job array or a \
         Kubernetes indexed Job, or give --part I/N"
    )]
    NoCluster,
    #[error("--part auto needs the number of parts in {0}. Set it, or give --part auto/N")]
    NoCount(&'static str),
    #[error("{name} is {value:?}, which is not a whole number")]
    NotANumber { name: &'static str, value: String },
    #[error(
        "this job array has gaps, so it does not tell the number of parts. Give --part auto/N, which takes each \
         task's id as its part"
    )]
    Gaps,
    #[error(
        "the folder's parts have N = {0}, but this job array would cut the base anew. To search the parts that its \
         ids name, give --part auto/{0}, or PARTS={0} to the Slurm script"
    )]
    OtherCount(u32),
    #[error(
        "JOB_COMPLETION_INDEX is {index}, which needs more than {count} parts. Make JOB_COMPLETION_COUNT, or the N of \
         --part auto/N, the same as the Job's completions"
    )]
    IndexPastCount { index: u32, count: u32 },
    #[error("--part auto: {0}")]
    Part(#[from] PartError),
}

impl FromStr for PartOption {
    type Err = PartError;

    fn from_str(text: &str) -> Result<Self, PartError> {
        match text.trim().to_lowercase().strip_prefix("auto") {
            Some("") => Ok(Self::Auto { count: None }),
            Some(rest) => Ok(Self::Auto { count: Some(format!("1{rest}").parse::<Part>()?.count()) }),
            None => text.parse().map(Self::Named),
        }
    }
}

impl PartOption {
    /// `begun` has each N in which the search has parts already.
    pub fn resolve(
        self,
        begun: &BTreeSet<u32>,
        variable: impl Fn(&str) -> Option<String>,
    ) -> Result<Part, ClusterError> {
        let count = match self {
            Self::Named(part) => return Ok(part),
            Self::Auto { count } => count,
        };
        let number = |name: &'static str| {
            let read =
                |value: String| whole_number::<u32>(&value).or(Err(ClusterError::NotANumber { name, value }));
            variable(name).filter(|value| !value.trim().is_empty()).map(read).transpose()
        };
        let count_in = |name: &'static str| number(name)?.ok_or(ClusterError::NoCount(name));

        if let Some(id) = number("SLURM_ARRAY_TASK_ID")? {
            if let Some(count) = count {
                return Ok(Part::new(id, count)?);
            }
            let count = count_in("SLURM_ARRAY_TASK_COUNT")?;
            let least = number("SLURM_ARRAY_TASK_MIN")?.unwrap_or(1);
            let step = number("SLURM_ARRAY_TASK_STEP")?.unwrap_or(1).max(1);
            let index_of = |id: u32| id.checked_sub(least).map_or(0, |past| (past / step).saturating_add(1));
            if number("SLURM_ARRAY_TASK_MAX")?.is_some_and(|last| index_of(last) != count) {
                return Err(ClusterError::Gaps);
            }
            // Such an array is far likelier to name missing parts than to begin a second search.
            if let Some(&other) = begun.last().filter(|_| (least > 1 || step > 1) && !begun.contains(&count))
            {
                return Err(ClusterError::OtherCount(other));
            }
            return Ok(Part::new(index_of(id), count)?);
        }
        let index = number("JOB_COMPLETION_INDEX")?.ok_or(ClusterError::NoCluster)?;
        // Kubernetes tells a pod its index, but not how many there are.
        let count = count.map_or_else(|| count_in("JOB_COMPLETION_COUNT"), Ok)?;
        if index >= count {
            return Err(ClusterError::IndexPastCount { index, count });
        }
        Ok(Part::new(index + 1, count)?)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn resolved(option: &str, variables: &str) -> Result<String, ClusterError> {
        resolved_beside(&[], option, variables)
    }

    fn resolved_beside(begun: &[u32], option: &str, variables: &str) -> Result<String, ClusterError> {
        let begun = begun.iter().copied().collect();
        let variable = |name: &str| {
            let name = name.trim_start_matches("SLURM_ARRAY_TASK_").trim_start_matches("JOB_");
            variables.split(' ').find_map(|pair| Some(pair.strip_prefix(name)?.strip_prefix('=')?.to_owned()))
        };
        option.parse::<PartOption>()?.resolve(&begun, variable).map(|part| part.to_string())
    }

    #[test]
    fn a_task_gets_its_part() {
        for (option, variables, part) in [
            ("auto", "ID=2 MIN=1 MAX=3 COUNT=3", "2/3"),
            ("AUTO", "ID=0 MIN=0 MAX=3 COUNT=4", "1/4"),
            ("auto", "ID=30 MIN=10 MAX=30 STEP=10 COUNT=3", "3/3"),
            ("auto/16", "ID=7 MIN=3 MAX=7 COUNT=2", "7/16"),
            ("auto", "COMPLETION_INDEX=0 COMPLETION_COUNT=8", "1/8"),
            ("auto / 8", "COMPLETION_INDEX=7", "8/8"),
            ("2/5", "ID=1 MIN=1 COUNT=3", "2/5"),
        ] {
            assert_eq!(resolved(option, variables).as_deref(), Ok(part), "{variables}");
        }
    }

    #[test]
    fn a_part_is_never_guessed() {
        assert_eq!(resolved("auto", ""), Err(ClusterError::NoCluster));
        assert_eq!(resolved("auto", "ID=3 MIN=3 MAX=7 COUNT=2"), Err(ClusterError::Gaps));
        assert_eq!(
            resolved("auto", "COMPLETION_INDEX=1"),
            Err(ClusterError::NoCount("JOB_COMPLETION_COUNT"))
        );
        assert!(resolved("auto/4", "ID=0 MIN=0 COUNT=4").is_err());
        assert_eq!(
            resolved("auto/4", "COMPLETION_INDEX=4"),
            Err(ClusterError::IndexPastCount { index: 4, count: 4 })
        );
    }

    #[test]
    fn an_array_of_missing_parts_does_not_begin_the_base_again() {
        let seventh = "ID=7 MIN=7 MAX=7 COUNT=1";
        assert_eq!(resolved_beside(&[100], "auto", seventh), Err(ClusterError::OtherCount(100)));
        assert_eq!(resolved_beside(&[100], "auto/100", seventh).as_deref(), Ok("7/100"));
        assert_eq!(resolved_beside(&[3], "auto", "ID=6 MIN=5 MAX=7 COUNT=3").as_deref(), Ok("2/3"));
    }
}
