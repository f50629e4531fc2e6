//! Three tokio tasks call one engine's async function, which awaits the host in turn.

use std::time::Duration;

use serde::Deserialize;
use surmise::{Error, Result, Serde};

const SOURCE: &str = "
    export async function quote(item, count) {
        const [price, shipping] = await Promise.all([lookUp(item), lookUp('shipping')]);
        return { item, total: price * count + shipping };
    }
";

#[derive(Deserialize)]
struct Quote {
    item: String,
    total: u32,
}

/// Stands for a database.
async fn look_up(item: String) -> Result<u32> {
    tokio::time::sleep(Duration::from_millis(20)).await;
    match item.as_str() {
        "tea" => Ok(4),
        "cup" => Ok(9),
        "shipping" => Ok(5),
        _ => Err(Error::host(format!("nobody sells {item}"))),
    }
}

#[tokio::main]
async fn main() -> Result<()> {
    let engine = surmise::builder().build();
    engine.register_async("lookUp", look_up)?;
    let shop = engine.run_module_async(SOURCE, "shop.js").await?;

    let tasks = ["tea", "cup", "time"].map(|item| tokio::spawn(shop.call_async::<Serde<Quote>>("quote", (item, 2))));
    for task in tasks {
        match task.await.map_err(Error::host)? {
            Ok(Serde(Quote { item, total })) => println!("{item}: {total}"),
            Err(error) => println!("{error}"),
        }
    }
    Ok(())
}
