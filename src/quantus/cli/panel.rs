//! What a miner's terminal shows, in 80 columns.

use lendwatt_console::figures::{scaled, short_time};
use lendwatt_engine::DeviceRate;

use lendwatt_quantus::Status;
use lendwatt_quantus::report::RigFigures;

pub fn lines(status: &Status, score: &str) -> Vec<String> {
    let Status { overview, rig, seconds_per_share, .. } = status;
    let age = rig.job_age.map(|age| format!("job {} old", short_time(age)));
    let pool = rig.pool.iter().cloned().chain(difficulty_and_latency(rig)).chain(age);
    let rates =
        [(overview.rate, "now"), (rig.average_rate, "over 15 min"), (rig.effective_rate, "effective")];
    let wait = seconds_per_share.map(|wait| format!("one every {}", short_time(wait)));
    let shares = [score.to_owned()].into_iter().chain(wait).chain([format!("up {}", short_time(rig.uptime))]);
    let mut lines = vec![
        format!("Pool   {}", Vec::from_iter(pool).join(" | ")),
        format!("Rate   {}", rates.map(|(rate, when)| format!("{}H/s {when}", scaled(rate))).join(" | ")),
        format!("Shares {}", Vec::from_iter(shares).join(" | ")),
    ];
    if !overview.devices.is_empty() {
        lines.push(row(
            ["Device", "Bus", "Rate", "Shares", "Temp", "Fan", "Power", "Efficiency"].map(String::from)
        ));
    }
    for device in &overview.devices {
        lines.push(row(cells(device)));
        if device.redone > 0 {
            lines.push(format!("  Batches redone by the exact kernel: {}", device.redone));
        }
    }
    lines
}

pub fn difficulty_and_latency(rig: &RigFigures) -> Vec<String> {
    let difficulty = rig.difficulty.map(|it| format!("difficulty {}", scaled(it).trim_end()));
    difficulty.into_iter().chain(rig.latency.map(|it| format!("{:.0} ms", 1e3 * it))).collect()
}

fn cells(DeviceRate { device, rate, bus, found, sensors, per_joule, .. }: &DeviceRate) -> [String; 8] {
    let reading = |value: Option<u32>, unit| value.map(|value| format!("{value}{unit}")).unwrap_or_default();
    [
        device
            .identity
            .name
            .trim_start_matches("NVIDIA ")
            .trim_start_matches("GeForce ")
            .trim_start_matches("AMD ")
            .into(),
        // Of 0000:2b:00.0, the part that differs.
        bus.as_deref().and_then(|bus| bus.get(5..10)).unwrap_or_default().into(),
        format!("{}H/s", scaled(*rate)),
        found.to_string(),
        reading(sensors.celsius, " °C"),
        reading(sensors.fan, "%"),
        reading(sensors.watts, " W"),
        per_joule.map(|it| format!("{}H/J", scaled(it))).unwrap_or_default(),
    ]
}

fn row([name, bus, rate, shares, heat, fan, power, efficiency]: [String; 8]) -> String {
    format!("{name:22.22} {bus:5} {rate:>10} {shares:>7} {heat:>7} {fan:>5} {power:>6} {efficiency:>11}")
        .trim_end()
        .into()
}

#[cfg(test)]
mod tests {
    use lendwatt_engine::{DeviceInUse, Identity, SensorReadings};

    use super::*;

    #[test]
    fn a_card_has_one_row_of_80_columns_and_a_missing_sensor_is_blank() {
        let device = DeviceInUse {
            identity: Identity::new("cuda", "NVIDIA RTX PRO 6000 Blackwell Server Edition"),
            kernel: "",
        };
        let bus = Some("0000:2b:00.0".into());
        let mut card = DeviceRate {
            device,
            threads: 0,
            rate: 9.21e8,
            bus,
            found: 12,
            redone: 0,
            sensors: SensorReadings::default(),
            per_joule: None,
        };
        card.set_sensors(SensorReadings { watts: Some(458), celsius: Some(61), ..SensorReadings::default() });
        assert_eq!(
            row(cells(&card)),
            "RTX PRO 6000 Blackwell 2b:00   921 MH/s      12   61 °C        458 W   2.01 MH/J"
        );
    }
}
