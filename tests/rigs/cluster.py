"""librdkafka's mock cluster, with the controls that its Python package leaves out."""

from ctypes import CDLL, POINTER, c_char_p, c_int, c_int16, c_size_t, c_void_p

from confluent_kafka import cimpl

BROKER = 1
PRODUCER = 0
PRODUCE_REQUEST = 0

# From rdkafka.h and rdkafka_mock.h: the result's type, and then the arguments'.
SIGNATURES = {
    "conf_new": (c_void_p,),
    "conf_set": (c_int, c_void_p, c_char_p, c_char_p, c_char_p, c_size_t),
    "new": (c_void_p, c_int, c_void_p, c_char_p, c_size_t),
    "destroy": (None, c_void_p),
    "mock_cluster_new": (c_void_p, c_void_p, c_int),
    "mock_cluster_destroy": (None, c_void_p),
    "mock_cluster_bootstraps": (c_char_p, c_void_p),
    "mock_group_initial_rebalance_delay_ms": (None, c_void_p, c_int),
    "mock_topic_create": (c_int, c_void_p, c_char_p, c_int, c_int),
    "mock_push_request_errors_array": (None, c_void_p, c_int16, c_size_t, POINTER(c_int)),
    "mock_broker_set_rtt": (c_int, c_void_p, c_int, c_int),
    "mock_topic_set_error": (None, c_void_p, c_char_p, c_int),
    "mock_broker_set_down": (c_int, c_void_p, c_int),
    "mock_broker_set_up": (c_int, c_void_p, c_int),
    "mock_broker_set_host_port": (None, c_void_p, c_int, c_char_p, c_int),
}

# The extension links librdkafka, so its symbols are found wherever the wheel has put it.
_library = CDLL(cimpl.__file__)


def _call(name, *arguments):
    function = getattr(_library, f"rd_kafka_{name}")
    function.restype, *function.argtypes = SIGNATURES[name]
    result = function(*arguments)
    if function.restype is c_int and result:
        raise RuntimeError(f"rd_kafka_{name} gave error {result}")
    return result


class Cluster:
    """One broker on a loopback port. It keeps about 5 MB per partition, and drops the oldest silently."""

    def __init__(self):
        settings = _call("conf_new")
        _call("conf_set", settings, b"log_level", b"3", None, 0)
        self._owner = _call("new", PRODUCER, settings, None, 0)
        self._cluster = _call("mock_cluster_new", self._owner, 1)
        _call("mock_group_initial_rebalance_delay_ms", self._cluster, 0)
        self.address = _call("mock_cluster_bootstraps", self._cluster).decode()

    def __enter__(self):
        return self

    def __exit__(self, *_):
        _call("mock_cluster_destroy", self._cluster)
        _call("destroy", self._owner)

    def create_topic(self, name, partitions):
        _call("mock_topic_create", self._cluster, name.encode(), partitions, 1)

    def stop_broker(self):
        """Drops all connections and refuses new ones. Records and committed offsets stay."""
        _call("mock_broker_set_down", self._cluster, BROKER)

    def start_broker(self):
        _call("mock_broker_set_up", self._cluster, BROKER)

    def delay_answers(self, milliseconds):
        _call("mock_broker_set_rtt", self._cluster, BROKER, milliseconds)

    def fail_next_write(self, error):
        _call("mock_push_request_errors_array", self._cluster, PRODUCE_REQUEST, 1, (c_int * 1)(error))

    def fail_topic(self, name, error):
        _call("mock_topic_set_error", self._cluster, name.encode(), error)

    def advertise(self, host, port):
        """Sends clients to a proxy after their first request."""
        _call("mock_broker_set_host_port", self._cluster, BROKER, host.encode(), port)
