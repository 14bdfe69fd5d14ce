test_tensorflow_1_on_a_later_gpu_is_refused_with_choices_that_work:
- 'error: this is TensorFlow 1 code (a.py:2 uses tensorflow.placeholder), and only TensorFlow 2 supports that GPU | fix: write `cuda: none` in the manifest, to run it on the CPU'
