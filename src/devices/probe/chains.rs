//! The probe's chains of dependent steps. `chains.wgsl` and `chains.cu` do the same on a device.

const K: u32 = 0x9e37_79b1;

#[derive(Clone, Copy)]
pub enum Chain {
    Alu,
    Dot4 { is_signed: bool, is_built_in: bool },
}

impl Chain {
    pub const ALL: [Self; 5] = [
        Self::Alu,
        Self::Dot4 { is_signed: true, is_built_in: false },
        Self::Dot4 { is_signed: true, is_built_in: true },
        Self::Dot4 { is_signed: false, is_built_in: false },
        Self::Dot4 { is_signed: false, is_built_in: true },
    ];

    pub fn name(self) -> String {
        let Self::Dot4 { is_signed, is_built_in } = self else { return "alu".into() };
        let sign = if is_signed { "signed" } else { "unsigned" };
        format!("dot4 {sign}, {}", if is_built_in { "built in" } else { "emulated" })
    }

    /// A built-in function is named only by the chain that uses it, since a browser may not know it.
    pub fn wgsl(self) -> String {
        let sum = self.pick([
            "0u",
            "sum + signed_products(x, y)",
            "sum + bitcast<u32>(dot4I8Packed(x, y))",
            "sum + unsigned_products(x, y)",
            "sum + dot4U8Packed(x, y)",
        ]);
        format!(
            "const IS_ALU = {};\nfn add_products(sum: u32, x: u32, y: u32) -> u32 {{ return {sum}; }}\n{}",
            matches!(self, Self::Alu),
            include_str!("chains.wgsl")
        )
    }

    #[cfg(feature = "cuda")]
    pub fn cuda(self) -> crate::cuda::Source {
        let sum = self.pick([
            "0",
            "sum + products<signed char>(x, y)",
            "__dp4a((int)x, (int)y, (int)sum)",
            "sum + products<unsigned char>(x, y)",
            "__dp4a(x, y, sum)",
        ]);
        let text = format!(
            "#define IS_ALU {}\n#define ADD_PRODUCTS(sum, x, y) ({sum})\n{}",
            matches!(self, Self::Alu),
            include_str!("chains.cu")
        );
        crate::cuda::Source {
            text,
            entry: "search",
            threads: super::WORKGROUP,
            blocks: 1,
            ..Default::default()
        }
    }

    /// From a list in the order of [`Self::ALL`].
    fn pick(self, each: [&str; 5]) -> &str {
        match self {
            Self::Alu => each[0],
            Self::Dot4 { is_signed, is_built_in } => {
                each[1 + 2 * usize::from(!is_signed) + usize::from(is_built_in)]
            }
        }
    }

    /// Where a lane ends.
    pub fn on_cpu(self, lane: u32, seed: u32, steps: u32) -> [u32; 3] {
        let (mut x, mut y, mut sum) =
            (lane.wrapping_mul(K) ^ seed, lane.wrapping_add(seed.rotate_left(16)), 0u32);
        for step in 0..steps {
            if let Self::Dot4 { is_signed, .. } = self {
                let value = |byte: u8| if is_signed { byte as i8 as i32 } else { byte.into() };
                let pairs = x.to_le_bytes().into_iter().zip(y.to_le_bytes());
                sum = sum.wrapping_add_signed(pairs.map(|(left, right)| value(left) * value(right)).sum());
                x = x.wrapping_mul(K).wrapping_add(sum);
                y = y.rotate_left(7) ^ sum.wrapping_add(step);
            } else {
                x = x.wrapping_mul(K).wrapping_add(y.rotate_left(7));
                y = (y ^ x).wrapping_add(step);
            }
        }
        [x, y, sum]
    }
}
