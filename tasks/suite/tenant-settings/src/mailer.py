from email.message import EmailMessage
from email.utils import formataddr


class Mailer:
    def __init__(self, registry, transport):
        self.registry = registry
        self.transport = transport

    def sender(self, tenant):
        name = self.registry.get(tenant, "mail.sender.name")
        address = self.registry.get(tenant, "mail.sender.address")
        return formataddr((name, address))

    def send(self, tenant, to, subject, body):
        message = EmailMessage()
        message["From"] = self.sender(tenant)
        message["To"] = to
        message["Subject"] = subject
        footer = self.registry.get(tenant, "mail.footer")
        message.set_content(f"{body}\n\n{footer}" if footer else body)
        self.transport(message)
        return message
