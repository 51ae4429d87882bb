"""What RETURNN's TensorFlow back end, or TensorFlow itself, says that it does not offer."""

from dimfuzz_worker import Refusal

from ...family import Family

NO_KERNEL = "TensorFlow has no kernel for a dtype"

FAMILY = Family(
    refusals=(
        Refusal("", "NotImplementedError", "matmul: masking", "matmul over a dynamic dim, with masking"),
        *(
            Refusal("", "NotImplementedError", words, "a call that the back end does not implement")
            for words in ("raise NotImplementedError", "not implemented", "needs use_native_op")
        ),
        Refusal("", "UnimplementedError", "", "a call that TensorFlow's kernel does not implement"),
        Refusal("", "TypeError", "not in list of allowed values", NO_KERNEL),
        Refusal("", "InvalidArgumentError", "No OpKernel was registered", NO_KERNEL),
    )
)
