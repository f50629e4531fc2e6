//! The values that make the round trips.

use boa_engine::value::{TryFromJs, TryIntoJs};
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

pub trait Data: Serialize + DeserializeOwned + TryFromJs + TryIntoJs + Clone + PartialEq + 'static {
    /// Makes the trip `count` times, and checks that the value came back the last time.
    fn travel(&self, count: u32, mut trip: impl FnMut(&Self) -> Self) {
        (1..count).for_each(|_| drop(std::hint::black_box(trip(self))));
        assert!(trip(self) == *self);
    }
}

impl Data for Customer {}

impl Data for Vec<Order> {}

#[derive(Clone, PartialEq, Serialize, Deserialize, TryFromJs, TryIntoJs)]
pub struct Customer {
    id: u32,
    name: String,
    active: bool,
    balance: f64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, TryFromJs, TryIntoJs)]
struct Item {
    code: String,
    count: u32,
    price: f64,
}

#[derive(Clone, PartialEq, Serialize, Deserialize, TryFromJs, TryIntoJs)]
pub struct Order {
    number: u32,
    customer: Customer,
    items: Vec<Item>,
    tags: Vec<String>,
}

impl Customer {
    pub fn sample(id: u32) -> Customer {
        Customer { id, name: format!("Customer {id}"), active: !id.is_multiple_of(3), balance: f64::from(id) + 0.25 }
    }
}

impl Order {
    pub fn sample(number: u32) -> Order {
        let item = |count| Item { code: format!("item-{number}-{count}"), count, price: f64::from(count) + 0.5 };
        let tags = vec!["retail".into(), format!("batch {}", number / 10)];
        Order { number, customer: Customer::sample(number), items: (1..=3).map(item).collect(), tags }
    }
}
