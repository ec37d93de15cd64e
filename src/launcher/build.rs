fn main() {
    // Without a resource compiler, as when it is only type-checked, it has no icon.
    embed_resource::compile("icon.rc", embed_resource::NONE).manifest_optional().expect("icon.rc is valid");
}
