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
        *(
            Refusal("", "AssertionError", words, reason)
            for words, reason in {
                "stft windows by frame_length": "stft with a window that TensorFlow's lacks",
                "remove_padding not implemented": "transposed_conv with remove_padding",
                "pad_to_multiples not implemented": "split_dims with pad_to_multiples=True",
                "only implemented for a single axis": "pad of several axes with a tensor value",
                "multiple in_dims not supported": "batch_norm over several feature dims",
            }.items()
        ),
        # A second check in the same function says that only one axis is supported.
        *(
            Refusal(op, "AssertionError", "assert len(axes) == 1", "argmax or argmin over several axes")
            for op in ("reduce", "reduce_argmax", "reduce_argmin")
        ),
        *(
            Refusal("", "ValueError", words, reason)
            for words, reason in {
                "`strides` > `window_shape` not supported": "pooling with strides above the window",
                "not supported in conjunction with `dilation_rate": "strides together with dilation",
                "padding is not implemented for `dilation_rate`": 'pooling with dilation and "same" padding',
            }.items()
        ),
        Refusal("", "UnimplementedError", "", "a call that TensorFlow's kernel does not implement"),
        Refusal("", "TypeError", "not in list of allowed values", NO_KERNEL),
        Refusal("", "InvalidArgumentError", "No OpKernel was registered", NO_KERNEL),
    )
)
