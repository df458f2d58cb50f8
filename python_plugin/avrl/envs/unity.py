"""Unity builds and the Editor, served on loopback. ML-Agents' own server listens on every interface."""

import atexit
import os
import socket
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from mlagents_envs.communicator_objects.unity_to_external_pb2_grpc import add_UnityToExternalProtoServicer_to_server
from mlagents_envs.env_utils import validate_environment_path
from mlagents_envs.environment import UnityEnvironment
from mlagents_envs.rpc_communicator import RpcCommunicator, UnityToExternalServicerImplementation
from mlagents_envs.side_channel import IncomingMessage, SideChannel

from avrl.envs.channels import STATS_ID
from avrl.errors import UsageError

_SERVER_THREADS = 10


class LocalUnityEnvironment(UnityEnvironment):
    def __init__(
        self, file_name: str | None, worker_id: int = 0, base_port: int | None = None, *args: Any, **options: Any
    ) -> None:
        # ML-Agents starts nothing but an .app on macOS. Any other program is started here, as the Editor would be.
        self._own = (file_name, worker_id) if file_name and not validate_environment_path(file_name) else None
        if self._own:
            file_name, worker_id, base_port = None, 0, (base_port or self.BASE_ENVIRONMENT_PORT) + worker_id
        try:
            super().__init__(file_name, worker_id, base_port, *args, **options)
        except UsageError:  # the port is taken, so there is nothing for ML-Agents to close at exit
            atexit.unregister(self._close)
            raise
        # ML-Agents would warn of each statistic that no channel takes.
        self._side_channel_manager._side_channels_dict.setdefault(STATS_ID, _Unread(STATS_ID))

    def _send_academy_parameters(self, parameters: Any) -> Any:
        if self._own:
            program, self._worker_id = self._own
            command, nowhere = [program, *self._executable_args()], subprocess.DEVNULL
            self._process = subprocess.Popen(command, stdout=nowhere, stderr=nowhere, start_new_session=True)
        return super()._send_academy_parameters(parameters)

    @staticmethod
    def _get_communicator(worker_id: int, base_port: int, timeout_wait: int) -> RpcCommunicator:
        return _LoopbackCommunicator(worker_id, base_port, timeout_wait)


class _Unread(SideChannel):
    def on_message_received(self, msg: IncomingMessage) -> None:
        pass


class _LoopbackCommunicator(RpcCommunicator):
    def create_server(self) -> None:
        require_free_port(self.port)
        self.server = grpc.server(ThreadPoolExecutor(_SERVER_THREADS))
        self.unity_to_external = UnityToExternalServicerImplementation()
        add_UnityToExternalProtoServicer_to_server(self.unity_to_external, self.server)
        self.server.add_insecure_port(f"localhost:{self.port}")  # the name that Unity connects to
        self.server.start()
        self.is_open = True


def is_program(path: str) -> bool:
    return bool(validate_environment_path(path)) or (os.path.isfile(path) and os.access(path, os.X_OK))


def require_free_port(port: int) -> None:
    try:
        _bind(port)
    except (OSError, OverflowError) as error:
        is_editor = port == UnityEnvironment.DEFAULT_EDITOR_PORT
        cure = "The Editor needs that port, so stop the other trainer." if is_editor else "Choose another --base-port."
        raise UsageError(f"Cannot listen on port {port} ({error}). {cure}") from None


def any_free_port() -> int:
    return _bind(0)


def _bind(port: int) -> int:
    with socket.socket() as probe:
        if sys.platform == "linux":  # where a port that was just closed would otherwise look busy for a minute
            probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, 1)
        probe.bind(("localhost", port))
        return probe.getsockname()[1]
