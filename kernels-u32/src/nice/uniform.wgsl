// The first thread's value, in a form that WGSL lets a loop with barriers depend on. It is a barrier itself.
var<workgroup> broadcast: u32;

fn uniform_value(value: u32, thread: u32, unused: u32) -> u32 {
    if thread == 0u { broadcast = value; }
    return workgroupUniformLoad(&broadcast);
}
