//! Which pool a user or a password is for, by its place on the command line.

use lendwatt_quantus::upstream::Secret;
use lendwatt_settings::Refusal;

use super::entry::Given;
use super::layer::{unclear_password, unclear_user};
use super::server::Login;

/// The users and passwords before the first pool, between two, or after the last.
#[derive(Clone, Default)]
pub struct Place {
    pub users: Vec<String>,
    pub passwords: Vec<Given<Secret>>,
    /// Whether a password stands before any user.
    opens_with_password: bool,
}

enum Arrangement {
    /// `-o A -o B -u USER -p PASSWORD`, or the login first.
    OneForAll,
    /// `-u ANN -o A -u BO -o B`
    EachBefore,
    /// `-o A -u ANN -o B -u BO`
    EachAfter,
}

pub struct Logins {
    /// One for each option that names pools.
    pub each: Vec<Login>,
    pub is_one_for_all: bool,
}

/// `sizes` says how many pools each option names. There is a place before each, and one after the last.
pub fn assign(mut places: Vec<Place>, sizes: &[usize]) -> Result<Logins, Refusal> {
    let arrangement = arrangement(&mut places)?;
    let each = match arrangement {
        Arrangement::OneForAll => {
            let is_one_pool = sizes == [1];
            vec![Place::merged(&places).login(is_one_pool, is_one_pool)?; sizes.len()]
        }
        Arrangement::EachBefore => {
            places[..sizes.len()].iter().map(|place| place.login(false, false)).collect::<Result<_, _>>()?
        }
        Arrangement::EachAfter => logins_after(places, sizes.last() == Some(&1))?,
    };
    Ok(Logins { each, is_one_for_all: matches!(arrangement, Arrangement::OneForAll) })
}

fn arrangement(places: &mut [Place]) -> Result<Arrangement, Refusal> {
    if places.len() == 2 {
        return Ok(Arrangement::OneForAll);
    }
    // Every pool is sent that one anyway, so its place says nothing.
    if places.iter().flat_map(|place| &place.passwords).all(Given::is_public) {
        for place in places.iter_mut() {
            place.passwords.clear();
        }
    }
    let [first, between @ .., last] = &*places else { unreachable!("there are several pools") };
    let is_between_empty = between.iter().all(Place::is_empty);
    if is_between_empty && last.is_empty() {
        return Ok(Arrangement::OneForAll);
    }
    if is_between_empty && first.is_empty() {
        // With its user elsewhere, a password may be the last pool's or everyone's.
        return if last.users.is_empty() { Err(unclear_password()) } else { Ok(Arrangement::OneForAll) };
    }
    if first.is_empty() {
        return Ok(Arrangement::EachAfter);
    }
    if first.users.is_empty() {
        return Err(unclear_password());
    }
    if !last.is_empty() {
        return Ok(Arrangement::EachAfter);
    }
    // A password between two pools could be for either, unless it stands by its user just as the first one does.
    let is_like_first = |place: &Place| {
        place.passwords.is_empty()
            || !first.passwords.is_empty() && place.opens_with_password == first.opens_with_password
    };
    if !between.iter().all(is_like_first) {
        Err(unclear_password())
    } else if between.iter().any(|place| place.users.is_empty()) {
        Err(unclear_user())
    } else {
        Ok(Arrangement::EachBefore)
    }
}

/// A login before the first pool is that pool's too.
fn logins_after(mut places: Vec<Place>, is_last_one_pool: bool) -> Result<Vec<Login>, Refusal> {
    let last = places.pop().expect("there are several pools");
    let first = Place::merged(&places[..2]);
    let earlier = [&first].into_iter().chain(&places[2..]);
    let mut logins = earlier.map(|place| place.login(false, false)).collect::<Result<Vec<_>, _>>()?;
    // In `-o A -o B -p ONE -p TWO`, the first may be meant for A.
    let may_repeat_user = is_last_one_pool && logins.iter().all(|login| login.user.is_some());
    let may_repeat_password = is_last_one_pool && logins.iter().all(|login| login.password.is_some());
    logins.push(last.login(may_repeat_user, may_repeat_password)?);
    Ok(logins)
}

impl Place {
    pub fn add_password(&mut self, password: Given<Secret>) {
        self.opens_with_password |= self.users.is_empty();
        self.passwords.push(password);
    }

    pub fn append(&mut self, next: &Self) {
        self.opens_with_password |= self.is_empty() && next.opens_with_password;
        self.users.extend_from_slice(&next.users);
        self.passwords.extend_from_slice(&next.passwords);
    }

    fn merged(places: &[Self]) -> Self {
        let mut merged = Self::default();
        for place in places {
            merged.append(place);
        }
        merged
    }

    fn is_empty(&self) -> bool {
        self.users.is_empty() && self.passwords.is_empty()
    }

    /// A repeated option takes its last value, but only where the others cannot be meant for another pool.
    fn login(&self, may_repeat_user: bool, may_repeat_password: bool) -> Result<Login, Refusal> {
        if !may_repeat_password && !are_alike(&self.passwords) {
            return Err(unclear_password());
        }
        if !may_repeat_user && !are_alike(&self.users) {
            return Err(unclear_user());
        }
        Ok(Login { user: self.users.last().cloned(), password: self.passwords.last().cloned(), token: None })
    }
}

pub fn are_alike<T: PartialEq>(values: &[T]) -> bool {
    values.windows(2).all(|pair| pair[0] == pair[1])
}
