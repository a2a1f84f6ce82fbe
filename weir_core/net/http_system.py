from weir_core.logins.http_system import HttpSystemClient as HttpSystemClient
