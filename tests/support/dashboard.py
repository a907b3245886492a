"""A real `wardkeep ui`, and a client that makes the page's requests."""

import httpx


class Dashboard:
    def __init__(self, world, *options, **popen):
        self.process = world.start("ui", *options, text=True, warm=True, **popen)
        self.link = self.process.stdout.readline().strip()
        self.address = self.link.partition("/#")[0]
        self.http = httpx.Client(base_url=self.address, headers={"origin": self.address}, trust_env=False, timeout=60)

    def another_link(self):
        self.process.stdin.write("\n")
        self.process.stdin.flush()
        return self.process.stdout.readline().strip()

    def redeem(self, link):
        return self.http.post("/api/sign-in", headers={"authorization": f"Bearer {link.partition('#code=')[2]}"})

    def signed_in(self):
        self.http.headers["authorization"] = f"Bearer {self.redeem(self.link).json()['token']}"
        return self

    def get(self, name, **query):
        return self.http.get(f"/api/{name}", params=query).raise_for_status().json()

    def post(self, name, body, status=200):
        response = self.http.post(f"/api/{name}", json=body)
        assert response.status_code == status, response.text
        return response.json()

    def live(self, noticed):
        return self.http.stream("GET", "/api/live", params={"noticed": noticed})
