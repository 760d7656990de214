rules:
  - id: chip-configuration
    paths: "**/op_host/*_def.cpp"
    regex: 'AddConfig\("(?P<chip>\w+)"'
    needs_file: "{dir}/config/{chip}/*_binary.json"
    message:
      en: "`{chip}` is registered, but `{dir}/config/{chip}/` has no `*_binary.json`."
      zh: "已注册 `{chip}`，但 `{dir}/config/{chip}/` 下没有 `*_binary.json`。"
    remedy:
      en: Add the chip's binary configuration.
      zh: 请补齐该芯片的 binary 配置。

  - id: kernel-debug-output
    paths: "**/op_kernel/** !**/tests/**"
    regex: '^\s*(AscendC::)?(printf|PRINTF|DumpTensor)\('
    message:
      en: Debug output in a kernel slows every launch.
      zh: kernel 中的调试输出会拖慢每一次调用。
    remedy:
      en: Remove it before merging.
      zh: 请在合入前删除。
