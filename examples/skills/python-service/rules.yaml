rules:
  - id: request-timeout
    language: python
    pattern: requests.$METHOD($$$)
    unless: 'timeout\s*=|\*\*|requests\.([A-Z]|session)'
    message:
      en: With no `timeout`, this request can hang its worker for ever.
      zh: 未设置 `timeout`，该请求可能使 worker 永久挂起。
    remedy:
      en: Pass `timeout=`.
      zh: 请传入 `timeout=`。

  - id: column-needs-migration
    paths: "models.py **/models/**"
    regex: '\b(Column|mapped_column|models\.(\w+Field|ForeignKey))\('
    needs_change: "**/migrations/** **/alembic/versions/**"
    priority: P1
    message:
      en: A column is added or changed, but no migration is.
      zh: 新增或修改了字段，但没有对应的数据库迁移。
    remedy:
      en: Generate the migration, and commit it with this change.
      zh: 请生成迁移文件，并随本次改动一起提交。
