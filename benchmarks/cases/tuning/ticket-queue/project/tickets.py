"""Support tickets, most urgent first."""

import asyncio


class Desk:
    def __init__(self):
        self._waiting = asyncio.PriorityQueue()

    async def submit(self, title, priority=5):
        await self._waiting.put((priority, title))

    async def take(self):
        _, title = await self._waiting.get()
        return title

    async def close(self):
        while not self._waiting.empty():
            await self.take()
