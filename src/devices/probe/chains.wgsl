// `chains.rs` puts IS_ALU and add_products before this.

struct Input { first_lane: u32, end_lane: u32, last_lane: u32, steps: u32, seed: u32 }

@group(0) @binding(0) var<storage, read> input: Input;
@group(0) @binding(1) var<storage, read_write> output: array<u32, 7>;

const K = 0x9e3779b1u;

fn rotate(word: u32, bits: u32) -> u32 {
    return (word << bits) | (word >> (32u - bits));
}

fn signed_products(x: u32, y: u32) -> u32 {
    let shifts = vec4(24u, 16u, 8u, 0u);
    let left = bitcast<vec4<i32>>(vec4(x) << shifts) >> vec4(24u);
    let right = bitcast<vec4<i32>>(vec4(y) << shifts) >> vec4(24u);
    return bitcast<u32>(dot(left, right));
}

fn unsigned_products(x: u32, y: u32) -> u32 {
    let shifts = vec4(24u, 16u, 8u, 0u);
    return dot((vec4(x) >> shifts) & vec4(255u), (vec4(y) >> shifts) & vec4(255u));
}

@compute @workgroup_size(256)
fn search(@builtin(global_invocation_id) id: vec3<u32>) {
    let lane = input.first_lane + id.x;
    if lane >= input.end_lane { return; }
    var x = (lane * K) ^ input.seed;
    var y = lane + rotate(input.seed, 16u);
    var sum = 0u;
    let steps = input.steps;
    for (var step = 0u; step < steps; step++) {
        if IS_ALU {
            x = x * K + rotate(y, 7u);
            y = (y ^ x) + step;
        } else {
            sum = add_products(sum, x, y);
            x = x * K + sum;
            y = rotate(y, 7u) ^ (sum + step);
        }
    }
    if lane == 0u { output[0] = x; output[1] = y; output[2] = sum; }
    if lane == input.last_lane { output[3] = x; output[4] = y; output[5] = sum; }
    // Any lane might write, so a compiler cannot skip the others.
    if (x ^ y) == input.seed { output[6] = sum; }
}
