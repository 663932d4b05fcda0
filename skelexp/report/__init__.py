"""``skelexp report``: stored runs -> one document -> LaTeX, HTML, a README and the course's archives."""
